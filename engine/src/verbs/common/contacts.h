// Contacts as rows, shapes and a summary.
#pragma once

#include <array>

#include "engine/src/verbs/common/verb.h"
#include "geoarc/intersect.h"
#include "geoarc/total.h"

namespace geoarc::verbs {

// In the order of ContactKind.
inline constexpr std::array<std::string_view, 3> kKindNames = {"cross", "touch", "overlap"};

// --kind and --pairs.
void declare_contact_options(Options& options, IntersectOptions& query);
void check_contact_options(const Settings& settings, const IntersectOptions& query);

// Times and values need contacts.measures, whether or not its own columns are wanted. With `edge_error_m`,
// all rows are overlaps, and have their lines as geometry.
ResultBatch contact_rows(const Inputs& inputs, const Contacts& found, bool with_measures,
                         std::optional<double> edge_error_m);

// What the summary says of contacts.
struct ContactTotals {
  // Of one of the --values at the crossings: B's less A's.
  struct Differences {
    std::uint64_t count = 0;
    Total sum{}, sum_of_squares{};

    auto members() { return std::tie(count, sum, sum_of_squares); }
  };

  ContactCounts counts;
  std::vector<Differences> differences;  // For each of A's values.
  std::uint64_t like_noise = 0;          // Crossings of arcs whose ends are under a millimetre apart.

  auto members() { return std::tie(counts, differences, like_noise); }

  void add(const Inputs& inputs, const Contacts& contacts, bool seeks_noise);
  void report(const Inputs& inputs, const IntersectOptions& query, Sink& sink) const;
};

}  // namespace geoarc::verbs
