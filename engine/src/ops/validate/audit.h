// What the checks of validate share. They use GeographicLib and libm, and none of the kernels' geometry.
#pragma once

#include <GeographicLib/Geodesic.hpp>
#include <functional>

#include "geoarc/validate.h"

namespace geoarc::audit {

// GeographicLib takes degrees, and no latitude past a pole. From radians this rounds, by up to 3 nm on Earth.
LonLat in_degrees(const LonLat& point, AngleUnit unit);

// In degrees.
struct ArcEnds {
  LonLat from, to;
};

struct Way {
  double length_m;
  double departure_deg, arrival_deg;  // In [-180, 180].
  double reduced_length_m;            // How far the end moves sideways for each radian of the departure.
};

// Where a point lies beside an arc.
struct Beside {
  double right_m;      // Of its extension.
  double distance_m;   // From its nearest point. On an ellipsoid, only that of a point close by is right.
  double uncertainty;  // Of both, in tolerances: above 1 where the ends fix the arc loosely at the point.
};

struct Audit {
  // Throws UsageError for lines or options that cannot be audited. With one input, `second` is null.
  Audit(const Engine& engine, const Lines& first, const Lines* second, const ValidateOptions& given);

  Lines a, b;
  bool one_input;
  const ValidateOptions& options;
  GeographicLib::Geodesic body;
  double tolerance_m;
  double undecided_m;  // Lines that pass or cross by less may meet or not.
  int threads;

  // A length on the Earth as one on this body.
  double scaled(double earth_m) const { return earth_m * body.EquatorialRadius() / kEarthRadiusM; }

  LonLat result_in_degrees(const LonLat& point) const { return in_degrees(point, options.query.sphere.unit); }
  Way way(const LonLat& from, const LonLat& to) const;
  double metres_between(const LonLat& from, const LonLat& to) const { return way(from, to).length_m; }
  Beside beside(const ArcEnds& arc, const LonLat& point) const;
  LonLat along(const ArcEnds& arc, double from_start_m) const;

  // To the arc's nearest point, from any distance.
  double metres_to(const ArcEnds& arc, const LonLat& point) const;

  // Calls check_item(item, check) for each item, on all threads. The outcome does not depend on how many.
  Check check_each(std::size_t count, const std::function<void(std::size_t, Check&)>& check_item) const;

  // As many of the numbers below `count` as the options allow, ascending.
  std::vector<std::size_t> sample(std::size_t count) const;
};

// The first and last vertices of the part that holds a vertex.
std::pair<std::size_t, std::size_t> part_around(const Lines& lines, std::size_t vertex);
ArcEnds arc_at(const Lines& lines, std::size_t vertex);

// The first vertices of all arcs, and with `and_points` those of parts that have no other.
std::vector<VertexIndex> arcs_of(const Lines& lines, bool and_points = false);

// For each vertex, the length of its feature up to there.
std::vector<long double> lengths_before_m(const Audit& audit, const Lines& lines);

void record(Check& check, const Finding& finding, bool passes);
void record_error(Check& check, const Finding& finding, double allowed_m);  // NaN fails.
void merge(Check& into, const Check& later);

enum class Verdict : std::uint8_t { kApart, kCrossing, kUndecided };

Verdict decide(const Audit& audit, const ArcEnds& a, const ArcEnds& b);

// Of A, to about 1e-9, for arcs that cross.
double crossing_fraction(const Audit& audit, const ArcEnds& a, const ArcEnds& b);

// Fills `complete`, `searched_arcs` and `arcs`.
void search_for_missing(const Audit& audit, std::span<const ContactRow> rows, Validation& validation);

// Fills `dropped`, `invented`, `moved` and `identical_rows`.
void compare_rows(const Audit& audit, std::span<const ContactRow> given, std::span<const ContactRow> computed,
                  Validation& validation);

// Fills `lengths` and `wgs84`.
void check_lengths(Engine& engine, const Audit& audit, const Contacts& contacts, Validation& validation);

}  // namespace geoarc::audit
