#include "engine/src/table/geometry/added_vertices.h"

#include <numeric>
#include <utility>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {
namespace {

// A column with own(vertex) for each of `count` vertices, and of_added(vertex) for each added one.
template <class T, class Own, class OfAdded>
Column<T> interleave(std::size_t count, std::span<const AddedVertex> added, const Own& own,
                     const OfAdded& of_added) {
  const Column<T> column = make_column<T>(count + added.size());
  T* next = column.data();
  std::size_t vertex = 0;
  for (const AddedVertex& more : added) {
    while (vertex <= more.edge) *next++ = own(vertex++);
    *next++ = of_added(more);
  }
  while (vertex < count) *next++ = own(vertex++);
  return column;
}

Column<VertexIndex> numbers_within_parts(const Layer& layer) {
  const Column<VertexIndex> numbers = make_column<VertexIndex>(layer.vertices.size());
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part)
    std::iota(numbers.data() + first_vertex(layer, part), numbers.data() + first_vertex(layer, part + 1), 0);
  return numbers;
}

}  // namespace

void add_vertices(std::span<const AddedVertex> added, Layer& layer) {
  if (added.empty()) return;
  const std::size_t count = layer.vertices.size();
  const auto inherit = [&]<class Own>(const Own& own) {
    return interleave<std::invoke_result_t<Own, std::size_t>>(
        count, added, own, [&](const AddedVertex& more) { return own(more.edge); });
  };
  const Column<VertexIndex> stored =
      layer.stored_vertex.empty() ? numbers_within_parts(layer) : layer.stored_vertex;
  layer.stored_vertex = inherit([&](std::size_t vertex) { return stored[vertex]; });
  if (layer.has_fields_per_fix && !layer.fields.empty()) {
    const Column<std::size_t> rows = inherit([](std::size_t vertex) { return vertex; });
    for (Field& field : layer.fields) field = select_rows(field, rows);
  }
  for_each_vertex_column(layer, [&](Column<double>& column) {
    column = interleave<double>(
        count, added, [&](std::size_t vertex) { return column[vertex]; },
        [&](const AddedVertex& more) { return interpolate(column, more.edge, more.fraction); });
  });
  layer.vertices = interleave<LonLat>(
      count, added, [&](std::size_t vertex) { return layer.vertices[vertex]; },
      [](const AddedVertex& more) { return more.at; });

  layer.part_offsets = to_column<std::int64_t>(layer.part_offsets);
  std::size_t before = 0;
  for (std::int64_t& offset : layer.part_offsets) {
    while (before < added.size() && std::cmp_less(added[before].edge, offset)) ++before;
    offset += static_cast<std::int64_t>(before);
  }
}

}  // namespace geoarc::io
