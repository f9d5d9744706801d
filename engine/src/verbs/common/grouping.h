// --by: one row for each value of some columns. It holds only the groups.
#pragma once

#include <deque>
#include <unordered_map>

#include "engine/src/table/exact_terms.h"
#include "engine/src/verbs/common/verb.h"

namespace geoarc::verbs {

class Grouping {
 public:
  // Each name is a column of the result, or an attribute of an input. It has those read.
  Grouping(std::vector<std::string> names, Settings& settings);

  // Throws UsageError for a name that is unknown, that both inputs have, or that changes within a row.
  void add(const Inputs& inputs, const ResultBatch& batch);

  // As in io::add_from().
  std::string to_bytes() const { return io::to_bytes(groups_); }
  void merge(std::string_view bytes);

  // Sorted by the keys, with empty ones last.
  io::Table table(const Inputs& inputs) const;

 private:
  using Aggregate = io::ExactTerms;  // A sum, or one least value. Empty if all were null.

  struct Group {
    std::string key;  // Its cells, packed.
    std::int64_t count = 0;
    std::vector<Aggregate> aggregates;

    auto members() { return std::tie(key, count, aggregates); }
  };

  void find_columns(const Inputs& inputs, const io::Table& rows);
  void check_stretches(const io::Layer& layer, const ResultBatch& batch) const;
  Group& group_of(const std::string& key);
  void include(std::size_t index, double value, Group& group) const;

  std::vector<std::string> names_;
  std::vector<io::Heading> headings_;  // Of the keys, and then of the aggregates.
  // In the verb's rows, likewise, and then any column that holds a count already.
  std::vector<std::size_t> columns_;
  bool has_distance_ = false;  // As the last aggregate.
  std::deque<Group> groups_;
  std::unordered_map<std::string_view, Group*> by_key_;
};

}  // namespace geoarc::verbs
