// The parts of a job that differ with several ranks.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "geoarc/memory.h"
#include "job.h"
#include "ranks/relay.h"
#include "ranks/shares.h"

namespace geoarc::cli {
namespace {

double peak_resident_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

bool Job::is_first_rank() const { return ranks_ == nullptr || ranks_->is_first(); }

// A path may lead to another file on each node.
void Job::check_ranks_agree() const {
  std::string outline = ranges_ ? io::bytes_of(ranges_->marks().back()) : "";
  for (const io::Layer& layer : layers_) {
    io::put_value(outline, layer.feature_count());
    io::put_value(outline, layer.vertices.size());
    constexpr std::size_t kSamples = 1000;
    for (std::size_t vertex = 0; vertex < layer.vertices.size();
         vertex += layer.vertices.size() / kSamples + 1)
      io::put_value(outline, layer.vertices[vertex]);
  }
  ranks_->require_same(outline, "data in their inputs", "Every node must see the same files");
}

void Job::share(const SharedWork& work, Cut cut, bool with_bar) {
  if (ranks_ != nullptr) return share_among_ranks(work, cut);
  run_engine([&](Engine& engine) { work(engine, {}); }, with_bar);
}

bool Job::open_ranges(const io::ReadContext& context) {
  if (ranks_ == nullptr || !settings_.map_path.empty() || settings_.snap_m || settings_.own_snap_m[0] ||
      settings_.own_snap_m[1])
    return false;
  ranges_ = io::RangeReader::open(settings_.inputs, context, layers_, ranks_->team());
  // A small input is better held whole, since its shares can then be small enough to balance any skew.
  const std::size_t small_bytes = std::min(std::size_t{16} << 20, memory_cap() / 8);
  if (merges_rows() && std::cmp_less(ranges_->marks().back().bytes_before, small_bytes)) ranges_.reset();
  return ranges_ != nullptr;
}

Operand Job::searched_b() {
  if (!ranges_ || later_share_) return b().lines();
  if (!b_index_) b_index_.emplace(engine(), b().lines());
  return *b_index_;
}

std::vector<FeatureRange> Job::shares(Cut cut) const {
  if (ranges_) {
    const std::vector<io::RecordMark>& marks = ranges_->marks();
    const auto bytes_before = [&](std::int64_t mark) { return marks[mark].bytes_before; };
    const std::int64_t count = std::ssize(marks) - 1;
    std::vector<FeatureRange> shares =
        pairs_shares_
            ? cut_paired_shares(count, ranks_->size(), bytes_before)
            : cut_shares(count, ranks_->size(), share_vertices_ * std::int64_t{sizeof(LonLat)}, bytes_before);
    for (FeatureRange& share : shares) share = {marks[share.first].record, marks[share.end].record};
    return shares;
  }
  const io::Layer& layer = a();
  if (layer.vertices.empty() || (cut == Cut::kPoints && layer.kind == io::GeometryKind::kPoints))
    return cut_shares(std::ssize(layer.vertices), ranks_->size(), share_vertices_, std::identity());
  return cut_shares(std::ssize(layer.fids), ranks_->size(), share_vertices_, [&](std::int64_t feature) {
    return layer.part_offsets[layer.feature_offsets.empty() ? feature : layer.feature_offsets[feature]];
  });
}

void Job::work_on_shares(const SharedWork& work, Engine& engine) {
  if (!ranges_) return work(engine, [&] { return relay_->next(); });
  while (const std::optional<FeatureRange> records = relay_->next()) {
    layers_.front() = {};
    layers_.front() = ranges_->read(*records);
    work(engine, {});
    if (pairs_shares_) work_on_later_shares(work, engine, records->end);
  }
}

void Job::share_among_ranks(const SharedWork& work, Cut cut) {
  const Clock::time_point start = Clock::now();
  const auto deliver = [this](Record record, std::string_view bytes) {
    if (record == Record::kMap) return map_.merge(bytes);
    use_writer([&](io::TableWriter& writer) { return writer.write_pack(bytes); });
  };
  std::optional<Relay> relay(std::in_place, *ranks_, shares(cut), deliver);
  relay_ = &*relay;
  try {
    run_engine([&](Engine& engine) { work_on_shares(work, engine); }, false);
  } catch (const std::exception&) {
    ranks_->fail(current_failure("geoarc " + verb_));
  }
  own_work_ = fmt::format("read {} of A, {} in {:.3f} s on {}", counted(a_size().features, "feature"),
                          counted(relay->shares_taken(), "share"), seconds_since(start), device_name_);
  relay_ = nullptr;
  run_stage(
      "wait for other ranks", [&](Progress&) { relay.reset(); }, false);
  if (!ranges_) return;
  gather([&] { return ranges_->to_bytes(); }, [&](std::string_view bytes) { ranges_->merge(bytes); });
  layers_.front() = ranges_->outline();
  summary_.add_input(a(), a_size());
}

void Job::gather(const std::function<std::string()>& to_bytes,
                 const std::function<void(std::string_view)>& merge) const {
  if (ranks_ == nullptr) return;
  ranks_->gather(is_first_rank() ? "" : to_bytes(),
                 [&](int /*rank*/, std::string_view bytes) { merge(bytes); });
}

void Job::report_ranks() {
  const std::string own = fmt::format("peak {:.0f} MB, {}", peak_resident_mb(), own_work_);
  const auto report = [&](int rank, std::string_view text) {
    summary_.add_detail(fmt::format("rank {}: {}", rank, text));
  };
  report(0, own);
  ranks_->gather(own, report);
  device_name_ = fmt::format("{} ranks", ranks_->size());
}

}  // namespace geoarc::cli
