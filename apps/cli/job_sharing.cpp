// The parts of a job that differ with several ranks.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "job.h"
#include "ranks/relay.h"

namespace geoarc::cli {
namespace {

std::vector<FeatureRange> shares_of(const io::Layer& layer, Cut cut, int ranks) {
  if (layer.vertices.empty() || (cut == Cut::kPoints && layer.kind == io::GeometryKind::kPoints))
    return cut_shares(std::ssize(layer.vertices), ranks, std::identity());
  return cut_shares(std::ssize(layer.fids), ranks, [&](std::int64_t feature) {
    return layer.part_offsets[layer.feature_offsets.empty() ? feature : layer.feature_offsets[feature]];
  });
}

double peak_resident_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

bool Job::is_first_rank() const { return ranks_ == nullptr || ranks_->is_first(); }

// A path may lead to another file on each node.
void Job::check_ranks_agree() const {
  std::string outline;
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

void Job::share_among_ranks(const SharedWork& work, Cut cut) {
  const Clock::time_point start = Clock::now();
  const auto deliver = [this](Record record, std::string_view bytes) {
    if (record == Record::kMap) return map_.merge(bytes);
    use_writer([&](io::TableWriter& writer) { return writer.write_pack(bytes); });
  };
  Relay relay(*ranks_, shares_of(a(), cut, ranks_->size()), deliver);
  relay_ = &relay;
  try {
    run_engine([&](Engine& engine) { work(engine, [&] { return relay.next(); }); }, false);
  } catch (const std::exception&) {
    ranks_->fail(current_failure("geoarc " + verb_));
  }
  relay_ = nullptr;
  own_work_ = fmt::format("{} in {:.3f} s on {}", counted(relay.shares_taken(), "share"),
                          seconds_since(start), device_name_);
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
