// The input that a call searches: what indexing it will cost, and its index kept from batch to batch.
#pragma once

#include <optional>

#include "engine/src/index/jobs.h"
#include "engine/src/runtime/batches.h"

namespace geoarc {

// Adds the work of indexing, or binds the call to the device of a kept index. Throws for unusable lines.
void add_operand(Workload& workload, const Engine& engine, const Operand& operand);

// In radians, from a sample of arcs, for estimates of work. 0 if the vertices are few, or on the GPU.
double rough_length(const Lines& lines);
inline constexpr std::size_t kFewToSample = 512;

// Whether some part is a polygon's ring.
bool has_rings(const Operand& layer);

// Whether each part is a point of one vertex, and whether each feature is.
bool has_only_points(const Operand& layer);
bool has_one_point_each(const Operand& layer);

// An input that every batch searches. It is indexed once, if there turn out to be several batches.
class SharedOperand {
 public:
  // Errors name it as this input of the call.
  SharedOperand(const Operand& operand, int input, const IndexTimes& times = {})
      : operand_(operand), input_(input), times_(times) {}

  Operand for_batch(Batch& batch);

 private:
  Operand operand_;
  int input_;
  IndexTimes times_;
  std::optional<Index> index_;
};

// Working memory for indexing this input.
std::size_t index_bytes(const Features& input);
inline constexpr std::size_t kIndexBytesPerWeight = 24;
inline constexpr std::size_t kTimeBytesPerWeight = 16;  // On top, for a tree's moving bounds.
inline constexpr std::size_t kWeightOfPoint = 4;        // Once it is indexed, as a line of one vertex has.

// For polygons in which points are to be located: the memory of their whole index, and the time on one thread
// that it still takes to build, beyond what add_operand() counts.
std::size_t zone_index_bytes(const Operand& polygons);
double zone_index_seconds(const Operand& polygons);

}  // namespace geoarc
