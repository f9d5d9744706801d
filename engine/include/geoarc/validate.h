// Checks contacts, lengths, visits, passes and areas against GeographicLib, which shares no code with the
// engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "geoarc/area.h"
#include "geoarc/clip.h"
#include "geoarc/intersect.h"
#include "geoarc/near.h"

namespace geoarc {

// One row of a result, from geoarc or from another program.
struct ContactRow {
  ContactKind kind = ContactKind::kCross;
  std::int64_t a_vertex = 0, b_vertex = 0;
  LonLat at{};
  LonLat end{};  // This and the length are read only for an overlap.
  double length_m = 0;
};

std::vector<ContactRow> contact_rows(const Contacts& contacts);

struct ValidateOptions {
  IntersectOptions query{};  // Without min_angle or max_dt.
  // The rows to audit, in any order. Without them, those of intersect() are checked.
  std::optional<std::span<const ContactRow>> result{};
  // What a point, or an arc's length, may be off by. Never less than GeographicLib resolves, which on Earth
  // is 10 nm from degrees and 20 nm from radians. On an ellipsoid, and for passes, it is at least a
  // micrometre.
  double tolerance_m = 0;
  std::size_t sample = 50'000;  // If A has more arcs, this many are searched for what a result lacks.
  std::uint64_t seed = 1;
};

// The arcs that a check is about; for a length, the feature's first. -1 for an input that has no part in it.
struct Finding {
  std::int64_t a_vertex = -1, b_vertex = -1;
  double error_m = 0;  // In square metres for an area.
};

struct Check {
  static constexpr std::size_t kMostListed = 10;

  std::uint64_t checked = 0, failed = 0, undecided = 0;
  std::optional<Finding> worst{};  // Of checks that measure an error.
  std::vector<Finding> first_failures{};
};

// Lengths on WGS 84 over those on the sphere, less 1.
struct EllipsoidDifference {
  double total = 0;
  double greatest = 0;  // In size, of any feature.
  Finding feature{};
};

struct Validation {
  Check on_arcs;  // Each row's point lies on both its arcs.
  Check lengths;  // Of each feature, and of each overlap.
  // Each crossing that an independent search finds has a row. Pairs of arcs that pass within undecided_m of
  // each other's ends are undecided.
  Check complete;
  std::uint64_t searched_arcs = 0, arcs = 0;  // Of A.

  // Only with a given result, against a full recomputation.
  Check dropped, invented, moved;
  std::uint64_t identical_rows = 0;

  // Bit for bit, over rows and lengths. Only where there is a GPU, and the engine may use it.
  std::optional<Check> devices_agree;
  std::optional<EllipsoidDifference> wgs84;  // Only on a sphere of about the Earth's size.
  double tolerance_m = 0;
  double undecided_m = 0;  // The tolerance, or on an ellipsoid at least a millimetre.

  bool passed() const;
};

// The lines must be in host memory. Throws as intersect() does.
Validation validate(Engine& engine, const Lines& a, const Lines& b, const ValidateOptions& options = {});
Validation validate(Engine& engine, const Lines& a, const ValidateOptions& options = {});

// The calls below audit a given result, which must be in host memory, as must the inputs, and these must have
// passed the operation's own checks. They ignore ValidateOptions::result, and of the query they read the
// sphere. Each throws InputError for a row that names no arc or feature of the inputs.

struct VisitChecks {
  Check
      ends;  // Each entry and exit lies on its arc, and on its zone's rings unless the line starts or stops.
  Check lengths;
  // A place lies in a visit just if it lies in the zone. It is undecided on a ring, and in a zone with a ring
  // that no hemisphere holds.
  Check insides;
};

VisitChecks validate_visits(Engine& engine, const Lines& lines, const Polygons& zones, const Visits& visits,
                            const ValidateOptions& options = {});

struct PassChecks {
  Check distances;  // The two places are on their arcs, that far apart, and each is the nearest to the other.
  Check ends;       // Each entry and exit lies on its arc, and at the limit unless the line starts or stops.
  Check lengths;
  Check
      complete;  // A place lies in a pass just if it is in range, and is no nearer than that pass's distance.
};

// For what near() gives with measures, and without times.
PassChecks validate_passes(Engine& engine, const Lines& a, const Lines& b, double within_m,
                           const Passes& passes, const ValidateOptions& options = {});
PassChecks validate_passes(Engine& engine, const Lines& a, double within_m, const Passes& passes,
                           const ValidateOptions& options = {});

// Each area may be off by 0.1 square metres for each edge, which is what GeographicLib resolves on Earth. One
// is undecided if its rings cross or overlap, or if no hemisphere holds one. Requires a parallel_error_rad of
// 0.
Check validate_areas(Engine& engine, const Polygons& polygons, const Areas& areas,
                     const ValidateOptions& options = {});

}  // namespace geoarc
