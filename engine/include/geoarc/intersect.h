// Where lines meet. docs/geometry.md defines the kinds of contact and their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/index.h"
#include "geoarc/stream.h"

namespace geoarc {

enum class ContactKind : std::uint8_t { kCross, kTouch, kOverlap };

// With one input, which contacts count: all, those of different features, or those of a feature with itself.
enum class Pairs : std::uint8_t { kAll, kBetween, kWithin };

struct IntersectOptions {
  Sphere sphere{};
  bool cross = true;
  bool touch = true;
  bool overlap = true;
  Pairs pairs = Pairs::kAll;
  double min_angle = 0;  // In sphere.unit. Above 0, it drops overlaps and lines that are points.
  bool measures = false;
  bool distances = true;  // Among the measures, a_dist_m and b_dist_m, for which every arc is measured.
  bool order = false;     // Fill Contacts::order.

  // Keeps contacts where the lines' times, interpolated along their arcs, differ by at most max_dt.
  // Times are one for each vertex, in any one unit. With one input, only a_times is read.
  double max_dt = std::numeric_limits<double>::infinity();
  std::span<const double> a_times{};
  std::span<const double> b_times{};
};

// What only overlaps have, in the order of their rows.
struct Overlaps {
  Column<std::uint64_t> row;
  Column<double> end_lon, end_lat;
  Column<double> length_m;
  Column<std::int64_t> a_last;  // A's arc on which it ends: before its first one if it passes a ring's close.
  Column<std::uint8_t> whole_ring;

  std::size_t size() const { return row.size(); }
};

// One value for each row. An overlap has those of its start. A line that is a point has NaN for angles.
struct Measures {
  Column<double> a_dist_m, b_dist_m;      // Along the feature, over its parts.
  Column<double> a_fraction, b_fraction;  // Along the arc, from 0 to 1: see interpolate().
  Column<double> a_azimuth, b_azimuth;    // Clockwise from north.
  Column<double> angle;                   // From 0 to a right angle.
  Column<std::int8_t> direction;  // +1 where A crosses from B's right to its left, -1 the other way, else 0.
};

// One row for each contact, sorted along A and then along B. A Locator gives feature, part and arc.
struct Contacts {
  Column<ContactKind> kind;
  Column<std::int64_t> a_vertex, b_vertex;
  Column<double> lon, lat;
  Overlaps overlaps;
  Measures measures;  // Empty unless asked for.
  // Likewise. It ascends along each arc of A. Results for successive ranges of B's features give the result
  // for all of B when they are merged by a_vertex and then by this, earlier ranges first.
  Column<std::uint64_t> order;

  std::size_t size() const { return kind.size(); }
};

struct ContactCounts {
  std::uint64_t cross = 0;
  std::uint64_t touch = 0;
  std::uint64_t overlap = 0;

  ContactCounts& operator+=(const ContactCounts& more) {
    cross += more.cross;
    touch += more.touch;
    overlap += more.overlap;
    return *this;
  }
  friend bool operator==(const ContactCounts&, const ContactCounts&) = default;
};

// Contacts between two layers, or within one. Throws CoordinateError for a refused vertex or arc.
Contacts intersect(Engine& engine, const Operand& a, const Operand& b, const IntersectOptions& options = {});
Contacts intersect(Engine& engine, const Operand& a, const IntersectOptions& options = {});

// The same rows, batch by batch. Overlaps::row counts within its batch.
void intersect(Engine& engine, const Operand& a, const Operand& b, const IntersectOptions& options,
               const Stream<Contacts>& stream);
void intersect(Engine& engine, const Operand& a, const IntersectOptions& options,
               const Stream<Contacts>& stream);

// How many rows intersect() would give, without keeping them.
ContactCounts count_contacts(Engine& engine, const Operand& a, const Operand& b,
                             const IntersectOptions& options = {}, const Shares& shares = {});
ContactCounts count_contacts(Engine& engine, const Operand& a, const IntersectOptions& options = {},
                             const Shares& shares = {});

}  // namespace geoarc
