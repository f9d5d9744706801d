#include <algorithm>
#include <optional>
#include <vector>

#include "geoarc/engine.h"
#include "write/csv_text.h"
#include "write/in_order.h"
#include "write/sink.h"
#include "write/staging.h"
#include "write/stream.h"
#include "write/target.h"

namespace geoarc::io {
namespace {

class CsvSink final : public Sink {
 public:
  CsvSink(const Output& output, const Table& schema) : output_(output), style_(csv_style(output)) {
    style_.wkt = (style_.wkt || schema.wkt_in_csv) && schema.shape_type() != ShapeType::kNone;
    if (is_stream(output)) {
      stream_.emplace(output);
    } else {
      stream_.emplace(output, staging_.emplace(output).file());
    }
    std::vector<Heading> headings = schema.headings();
    // First, so that it keeps the name by which readers know it.
    if (style_.wkt) headings.insert(headings.begin(), {.name = "WKT", .type = FieldType::kText});
    std::vector<std::string> names = distinct_names(output, headings);
    if (style_.wkt) std::rotate(names.begin(), names.begin() + 1, names.end());
    stream_->write(CsvText(style_).header(names));
  }

  void write(const Table& batch, const WriteProgress& progress) override {
    const std::size_t block_rows = rows_per_block(batch, style_.wkt);
    const std::size_t blocks = (batch.rows() + block_rows - 1) / block_rows;
    const std::size_t threads =
        std::clamp<std::size_t>(blocks, 1, output_.threads > 0 ? output_.threads : available_threads());
    std::vector<Block> cells(threads);
    std::vector<CsvText> texts(threads * kSlotsPerThread, CsvText(style_));
    const auto make = [&](std::size_t block, std::size_t thread, std::size_t slot) {
      const std::size_t first = block * block_rows;
      batch.fill(first, std::min(block_rows, batch.rows() - first), style_.wkt, cells[thread]);
      return texts[slot].rows(batch, cells[thread]);
    };
    make_in_order(blocks, threads, make, [&](std::size_t block, std::string_view text) {
      stream_->write(text);
      if (progress) progress(static_cast<double>(block + 1) / static_cast<double>(blocks));
    });
  }

  void commit() override {
    stream_->close();
    if (staging_) staging_->commit();
  }

 private:
  const Output& output_;
  CsvStyle style_;
  std::optional<Staging> staging_;
  std::optional<Stream> stream_;
};

}  // namespace

std::unique_ptr<Sink> make_csv_sink(const Output& output, const Table& schema) {
  return std::make_unique<CsvSink>(output, schema);
}

}  // namespace geoarc::io
