// One input against itself, where ranks hold only shares of it: see Job::pair_shares().
#include "job.h"
#include "ranks/relay.h"

namespace geoarc::cli {

Operand Job::searched_a() {
  if (!merges_rows()) return a().lines();
  if (!a_index_) a_index_.emplace(engine(), a().lines());
  return *a_index_;
}

void Job::work_on_later_shares(const SharedWork& work, Engine& engine, std::int64_t first_record) {
  for (const FeatureRange& records : shares(Cut::kFeatures)) {
    if (records.first < first_record) continue;
    later_share_.reset();
    later_share_ = ranges_->reread(records);
    work(engine, {});
  }
  later_share_.reset();
  a_index_.reset();
  if (merger_) merger_->drain([&](std::string_view pack) { relay_->add(Record::kRows, pack); });
}

void Job::merge(const io::Table& batch, const std::function<io::PackMerger::Key(std::size_t)>& key_of) {
  const Clock::time_point start = Clock::now();
  if (!merger_) merger_.emplace(settings_.output);
  merger_->add(batch, key_of);
  writing_s_ += seconds_since(start);
}

}  // namespace geoarc::cli
