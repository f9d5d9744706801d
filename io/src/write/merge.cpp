#include "geoarc/io/merge.h"

#include <queue>
#include <tuple>

#include "geoarc/io/write.h"
#include "write/format.h"
#include "write/packing.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kPackBytes = std::size_t{256} << 10;

// A run's next row.
struct Cursor {
  PackMerger::Key key;
  std::size_t run = 0, row = 0, byte = 0;

  bool operator>(const Cursor& other) const { return std::tie(key, run) > std::tie(other.key, other.run); }
};

}  // namespace

PackMerger::PackMerger(Output output) : output_(std::move(output)), is_csv_(table_format(output_).is_csv()) {}

void PackMerger::add(const Table& batch, const std::function<Key(std::size_t)>& key_of) {
  Run run{BigVector<Key>(batch.rows()), {}};
  for (std::size_t row = 0; row < batch.rows(); ++row) run.keys[row] = key_of(row);
  pack_table(batch, output_, [&](std::string_view pack) {
    ByteReader reader(pack);
    const auto rows = reader.value<std::size_t>();
    if (rows == 0) {
      schema_ = pack;
      return;
    }
    // From the first rows, with an eighth to spare: growing by steps would copy them several times.
    if (run.rows.empty()) run.rows.reserve((pack.size() + pack.size() / 8) / rows * batch.rows());
    run.rows.insert(run.rows.end(), reader.rest().begin(), reader.rest().end());
  });
  if (batch.rows() != 0) runs_.push_back(std::move(run));
}

void PackMerger::drain(const std::function<void(std::string_view)>& take) {
  if (schema_.empty()) return;
  take(std::exchange(schema_, {}));
  const std::vector<Run> runs = std::exchange(runs_, {});
  std::priority_queue<Cursor, std::vector<Cursor>, std::greater<>> cursors;
  for (std::size_t run = 0; run < runs.size(); ++run) cursors.push({runs[run].keys.front(), run});
  std::string rows;
  for (std::size_t count = 1; !cursors.empty(); ++count) {
    const Cursor next = cursors.top();
    cursors.pop();
    const Run& run = runs[next.run];
    const std::string_view rest(run.rows.data() + next.byte, run.rows.size() - next.byte);
    const std::size_t bytes = first_row_bytes(rest, is_csv_);
    rows += rest.substr(0, bytes);
    if (next.row + 1 < run.keys.size())
      cursors.push({run.keys[next.row + 1], next.run, next.row + 1, next.byte + bytes});
    if (rows.size() < kPackBytes && !cursors.empty()) continue;
    take(bytes_of(std::exchange(count, 0)) + rows);
    rows.clear();
  }
}

}  // namespace geoarc::io
