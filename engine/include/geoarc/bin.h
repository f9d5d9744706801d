// Points, values, contacts, lengths and durations added up by grid cell. Sums are exact until they are read,
// so neither order, batches, threads nor device change a bit. Only occupied cells take memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "geoarc/grid.h"
#include "geoarc/intersect.h"

namespace geoarc {

// What a grid adds up.
enum class Binned : std::uint8_t { kCounts, kValues, kLengths, kLengthsAndDurations };

// One row for each occupied cell, ascending. Columns that were not added up are empty.
struct Cells {
  Column<CellId> id;
  Column<std::uint64_t> count;         // Of points or contacts, with a value or without.
  Column<double> sum, mean, min, max;  // Of the values that are not NaN. NaN if there is none.
  Column<double> length_m, duration_s;

  std::size_t size() const { return id.size(); }
};

// A grid that is filled batch by batch. Its totals stay on the device that made them until they are read.
// A call that throws leaves them as they were. The engine must outlive it, and stay where it is.
class Bins {
 public:
  // Lengths are those on this sphere or ellipsoid, whose unit is not read.
  Bins(Engine& engine, const Grid& grid, Binned binned, const Sphere& sphere = {});
  Bins(Bins&&) noexcept;
  Bins& operator=(Bins&&) noexcept;
  ~Bins();

  // Each throws CoordinateError for a refused coordinate, and UsageError if the grid adds up something else.
  void add(const Points& points, const Shares& shares = {});                             // kCounts
  void add(const Points& points, View<const double> values, const Shares& shares = {});  // kValues: one each.
  void add(const Lines& lines, const Shares& shares = {});                               // kLengths

  // kLengthsAndDurations, from one time for each vertex, in host memory. Each arc is run at a steady speed,
  // and one of no length spends its time in the cell that holds it. An arc with NaN for a time takes none.
  void add(const Lines& lines, std::span<const double> times_s, const Shares& shares = {});

  // kCounts: each row that intersect() would give counts at its lon and lat. The rows are never all held.
  void add_contacts(const Operand& a, const Operand& b, const IntersectOptions& options = {},
                    const Shares& shares = {});
  void add_contacts(const Operand& a, const IntersectOptions& options = {}, const Shares& shares = {});

  // The unrounded totals, for merge() in another process on a machine of the same byte order.
  std::vector<std::byte> to_bytes();

  // Adds the totals of an equal grid, which may be another engine's. Throws UsageError if it is not equal or
  // adds up something else, and InputError for bytes that to_bytes() did not give.
  void merge(Bins& other) { merge(other.to_bytes()); }
  void merge(std::span<const std::byte> bytes);

  std::size_t occupied_cells();  // For counts and lengths, this downloads nothing.

  // The columns may share memory with the totals: change them only once this grid is done with.
  // A radius replaces that of the sphere.
  Cells cells(std::optional<double> radius_m = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

// One batch.
Cells bin(Engine& engine, const Points& points, const Grid& grid);
Cells bin(Engine& engine, const Points& points, View<const double> values, const Grid& grid);
Cells bin(Engine& engine, const Lines& lines, const Grid& grid, double radius_m = kEarthRadiusM);
Cells bin(Engine& engine, const Lines& lines, const Grid& grid, const Sphere& sphere);

}  // namespace geoarc
