// The one way in which operations work on an ellipsoid. Each geodesic is cut into chords: arcs of the sphere,
// so short that they stray from it by under half a millimetre. The sphere's exact search then decides what
// meets what, and each place that it finds is moved onto the geodesics.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/src/runtime/batches.h"
#include "geoarc/index.h"
#include "kernels/ellipsoid/long_arc.h"

namespace geoarc {

struct ChordJob {
  Lines source;
  int input;  // For messages.
  ChordRule rule;
  std::span<const double> times{};  // None, or one for each vertex.

  // Whether an open part is refused, unless it is marked as in Polygons::is_line.
  bool are_rings = false;
  std::span<const std::uint8_t> is_line{};
};

// They have the parts and features of their source, and keep all its vertices.
struct Chords {
  ChordJob job;
  Column<LongArc> long_arcs{};
  Column<std::uint32_t> long_arcs_before{};  // As in GeodesicsView.
  // Each is empty if the source's own will do. Only the vertices may be on the GPU.
  Column<LonLat> vertices{};
  Column<std::int64_t> part_offsets{};
  Column<double> times{};

  // Only a call that holds the engine makes these: the LoadedGeodesics of the CPU and of the GPU.
  mutable std::shared_ptr<void> loaded[2]{};

  Lines lines() const;
  std::span<const double> vertex_times() const {
    return times.empty() ? job.times : std::span<const double>(times);
  }
};

// Each throws CoordinateError for a refused vertex or arc or an open ring, and InputError past kMaxVertices.
template <class Exec>
Chords run_cut(Exec& exec, const ChordJob& job, bool stays_on_device);

Chords cut_into_chords(Batch& batch, const ChordJob& job);

// An input as the search takes it: on a sphere as it is, and else as its chords. A kept index keeps those of
// the last rule, with an index of their own.
class SearchedOperand {
 public:
  // With `has_insides`, the rings of polygons must be closed.
  SearchedOperand(Engine& engine, const Operand& given, int input, const ChordRule& rule, bool has_insides,
                  std::span<const double> times = {});

  const Operand& operand() const { return operand_; }
  std::span<const double> times() const { return times_; }
  const Chords* chords() const;  // Null on a sphere.

 private:
  struct Kept;

  Operand operand_;
  std::span<const double> times_;
  std::shared_ptr<const Kept> kept_;
};

// The rule for the areas of these polygons, and what their parallel_error_rad is for its chords.
ChordRule rule_for_areas(const Sphere& sphere, const Polygons& polygons);
double authalic_parallel_error(const ChordRule& rule);

}  // namespace geoarc
