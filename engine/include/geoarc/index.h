// A spatial index of lines or polygons, to keep and query many times.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"

namespace geoarc {

struct IndexState;

// The arrays behind its layer must outlive the index, unchanged. It serves calls on the engine that built it.
// With Device::kAuto, it is built again for the other device once calls have shown that this pays. Copies
// share one index.
class Index {
 public:
  Index(Engine& engine, const Lines& lines);

  // For clip() and nearest(). Other calls search the rings as lines. Throws CoordinateError for an open ring.
  // As a template, it leaves a list in braces to mean Lines.
  template <std::same_as<Polygons> Layer>
  Index(Engine& engine, const Layer& polygons) : Index(of_polygons(engine, polygons)) {}

  const Lines& lines() const;
  const Polygons* polygons() const;  // Null if it was made from lines.

 private:
  friend IndexState;
  friend const IndexState& state_of(const Index& index);
  explicit Index(std::shared_ptr<const IndexState> state) : state_(std::move(state)) {}
  static Index of_polygons(Engine& engine, const Polygons& polygons);

  std::shared_ptr<const IndexState> state_;
};

// Either side of a query: lines, polygons, or an index that was kept. The calls of near.h and nearest.h also
// take points, each of which is then a feature.
class Operand {
 public:
  Operand(const Lines& lines) : lines_(lines) {}
  template <std::same_as<Polygons> Layer>
  Operand(const Layer& polygons) : lines_(polygons.rings), polygons_(polygons) {}
  template <std::same_as<Points> Layer>
  Operand(const Layer& points) : lines_{points.coordinates, {}, {}, points.unit}, is_points_(true) {}
  Operand(const Index& index) : lines_(index.lines()), index_(&index) {}

  const Lines& lines() const { return lines_; }  // Without offsets, for points.
  bool is_points() const { return is_points_; }
  const Polygons* polygons() const {
    return index_ != nullptr ? index_->polygons() : (polygons_ ? &*polygons_ : nullptr);
  }
  const Index* index() const { return index_; }

 private:
  Lines lines_;
  std::optional<Polygons> polygons_;
  const Index* index_ = nullptr;
  bool is_points_ = false;
};

}  // namespace geoarc
