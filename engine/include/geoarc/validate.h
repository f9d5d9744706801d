// Checks contacts and lengths against GeographicLib, which shares no code with the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "geoarc/intersect.h"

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
  // is 10 nm from degrees and 20 nm from radians.
  double tolerance_m = 0;
  std::size_t sample = 50'000;  // If A has more arcs, this many are searched for missing crossings.
  std::uint64_t seed = 1;
};

// The arcs that a check is about; for a length, the feature's first. -1 for an input that has no part in it.
struct Finding {
  std::int64_t a_vertex = -1, b_vertex = -1;
  double error_m = 0;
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
  // Each crossing that an independent search finds has a row. Pairs of arcs that pass within the tolerance of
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

  bool passed() const;
};

// The lines must be in host memory. Throws as intersect() does.
Validation validate(Engine& engine, const Lines& a, const Lines& b, const ValidateOptions& options = {});
Validation validate(Engine& engine, const Lines& a, const ValidateOptions& options = {});

}  // namespace geoarc
