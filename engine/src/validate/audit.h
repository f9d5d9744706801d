// What the checks of validate share. They use GeographicLib and libm, and none of the kernels' geometry.
#pragma once

#include <functional>

#include "engine/src/geodesic.h"
#include "geoarc/validate.h"

namespace geoarc::audit {

// In degrees.
struct ArcEnds {
  LonLat from, to;
};

// Where a point lies beside an arc.
struct Beside {
  double right_m;      // Of its great circle.
  double distance_m;   // From its nearest point.
  double uncertainty;  // Of both, in tolerances: above 1 where the ends fix the circle loosely at the point.
};

struct Audit {
  Lines a, b;
  bool one_input;
  const ValidateOptions& options;
  GeographicLib::Geodesic sphere;
  double tolerance_m;
  int threads;

  LonLat result_in_degrees(const LonLat& point) const { return in_degrees(point, options.query.sphere.unit); }
  double metres_between(const LonLat& from, const LonLat& to) const {
    return geodesic_between(sphere, from, to).length_m;
  }
  Beside beside(const ArcEnds& arc, const LonLat& point) const;

  // Calls check_item(item, check) for each item, on all threads. The outcome does not depend on how many.
  Check check_each(std::size_t count, const std::function<void(std::size_t, Check&)>& check_item) const;
};

// The first and last vertices of the part that holds a vertex.
std::pair<std::size_t, std::size_t> part_around(const Lines& lines, std::size_t vertex);
ArcEnds arc_at(const Lines& lines, std::size_t vertex);

void record(Check& check, const Finding& finding, bool passes);
void record_error(Check& check, const Finding& finding, double allowed_m);  // NaN fails.
void merge(Check& into, const Check& later);

// Fills `complete`, `searched_arcs` and `arcs`.
void search_for_missing(const Audit& audit, std::span<const ContactRow> rows, Validation& validation);

// Fills `dropped`, `invented`, `moved` and `identical_rows`.
void compare_rows(const Audit& audit, std::span<const ContactRow> given, std::span<const ContactRow> computed,
                  Validation& validation);

// Fills `lengths` and `wgs84`.
void check_lengths(Engine& engine, const Audit& audit, const Contacts& contacts, Validation& validation);

}  // namespace geoarc::audit
