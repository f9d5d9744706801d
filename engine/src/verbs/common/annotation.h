// --annotate: an input's own rows, with the result's columns beside them.
#pragma once

#include "engine/src/verbs/common/verb.h"

namespace geoarc::verbs {

class Annotation {
 public:
  // Has the input read whole: every column, and the features that lack geometry too.
  explicit Annotation(io::ReadOptions& input);

  // The batch's rows are for features of this layer, in their order.
  ResultBatch annotated(const Inputs& inputs, const io::Layer& layer, const ResultBatch& batch);

  // The result's columns that got a prefix.
  const std::vector<std::string>& renamed() const { return renamed_; }

  // Before the batches of another layer.
  void restart() { last_with_rows_ = kNone; }

 private:
  bool is_wanted(const io::Heading& heading, const std::string& own_prefix) const;

  std::vector<std::string> asked_fields_;  // By --fields, in lower case.
  std::int64_t last_with_rows_ = kNone;    // The points of a multipoint may come in several batches.
  std::vector<std::string> renamed_;
  bool is_alone_ = false;
};

}  // namespace geoarc::verbs
