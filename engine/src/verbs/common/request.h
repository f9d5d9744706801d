// One use of a verb, from its options to its summary. Every driver goes through this.
#pragma once

#include "engine/src/verbs/common/annotation.h"
#include "engine/src/verbs/common/grouping.h"

namespace geoarc::verbs {

// By its name or alias. Throws UsageError.
const VerbEntry& find_verb(std::string_view name);

// Snaps whole layers, as far as the settings ask for that.
void snap_inputs(const Settings& settings, Engine& engine, std::span<io::Layer> layers, Sink& sink);

class Request {
 public:
  explicit Request(const VerbEntry& entry);

  const VerbInfo& info() const { return info_; }

  // The verb's own, and then the shared ones. A driver may add its own, and sets those that were given.
  Options& options() { return options_; }

  // After that. Throws UsageError.
  void prepare(std::size_t input_count, bool wants_summary);

  Settings& settings() { return settings_; }
  const Settings& settings() const { return settings_; }
  const ResultForm& form() const { return form_; }
  Sphere sphere_for(const io::Layer& first) const;

  // As the verb's calls of these names. A refused coordinate is named by its file and feature.
  void run(Engine& engine, const Input& a, const Input& b, const Shares& shares, Sink& sink);
  std::string totals_to_bytes();
  void merge_totals(std::string_view bytes);
  void finish(Engine& engine, const Input& a, const Input& b, Sink& sink);
  bool annotates() const { return annotation_.has_value(); }
  // Whose features the rows are for.
  std::size_t described_input() const { return std::string_view(form_.key) == "b_fid" ? 1 : 0; }
  std::string failure() const { return verb_->failure(); }

 private:
  class Reshaper;

  const VerbInfo& info_;
  std::unique_ptr<Verb> verb_;
  Options options_;
  std::optional<SharedOptions> shared_;
  Settings settings_;
  ResultForm form_;

  // What becomes of the verb's rows.
  std::vector<std::string> by_;
  bool wants_annotation_ = false, wants_wkt_ = false;
  std::optional<Grouping> grouping_;
  std::optional<Annotation> annotation_;
};

}  // namespace geoarc::verbs
