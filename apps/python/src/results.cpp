// A result's columns and geometry, made when Python asks for them.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "apps/python/src/calls.h"
#include "engine/src/table/arrow/export.h"
#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/distinct_names.h"
#include "engine/src/table/columns/whole_columns.h"
#include "engine/src/table/mesh/weights.h"
#include "engine/src/verbs/common/quantities.h"

namespace geoarc::python {
namespace {

// The column, and any others that are made with it.
nb::dict columns_with(const Result& result, std::size_t column) {
  const io::Table& table = result.table;
  const io::Table::Group& group =
      *std::prev(std::ranges::upper_bound(table.groups(), column, {}, &io::Table::Group::first_column));
  nb::dict columns;
  if (group.reals) {
    columns[nb::int_(column)] = nb::make_tuple("real", to_numpy(*group.reals), nb::none());
  } else if (!group.choices.empty()) {
    columns[nb::int_(column)] = nb::make_tuple("choice", to_numpy(group.codes),
                                               std::vector(group.choices.begin(), group.choices.end()));
  } else {
    column = group.first_column;
    for (io::Field& field : without_gil([&] { return io::to_fields(table, group, result.threads); }))
      columns[nb::int_(column++)] = to_python(std::move(field));
  }
  return columns;
}

nb::object points_of(const Result& result) {
  if (result.table.shape_type() != io::ShapeType::kPoint || result.table.has_z) return nb::none();
  return to_numpy(without_gil([&] { return io::to_points(result.table, result.threads); }));
}

nb::list wkb_of(const Result& result) {
  const io::Field wkb = without_gil([&] { return io::to_wkb(result.table, result.threads); });
  nb::list all;
  for (std::size_t row = 0; row < wkb.texts.size(); ++row)
    all.append(wkb.is_null[row] != 0 ? nb::object(nb::none())
                                     : nb::bytes(wkb.texts[row].data(), wkb.texts[row].size()));
  return all;
}

// Of a layer, or of a result's geometry.
nb::tuple arrays_of(const io::Layer& layer) {
  return nb::make_tuple(to_numpy(layer.vertices), to_numpy(layer.part_offsets),
                        to_numpy(layer.feature_offsets), to_numpy(layer.part_roles));
}

// Of an overlay, as the arrays and the shape of a compressed sparse matrix.
nb::tuple weights_of(const Result& result, const std::string& normalize) {
  const auto normalization = io::Normalization(verbs::parse_choice(normalize, io::kNormalizations));
  const std::int64_t sources = result.inputs.front()->layer.end_fid;
  const std::int64_t targets = result.inputs.back()->layer.end_fid;
  io::Weights weights = without_gil([&] {
    std::vector<io::WeightRows> rows;
    rows.emplace_back(result.table, result.threads);
    return io::Weights(std::move(rows), sources, targets, normalization);
  });
  return nb::make_tuple(
      nb::make_tuple(to_numpy(std::move(weights.values)), to_numpy(std::move(weights.sources)),
                     to_numpy(std::move(weights.row_starts))),
      nb::make_tuple(targets, sources));
}

nb::capsule arrow_stream(const std::shared_ptr<Result>& result, std::string geometry_json) {
  auto* stream = new io::ArrowArrayStream();
  io::export_arrow(result->table, std::move(geometry_json), result, result->threads, *stream);
  return {stream, "arrow_array_stream", [](void* address) noexcept {
            const std::unique_ptr<io::ArrowArrayStream> unused(static_cast<io::ArrowArrayStream*>(address));
            if (unused->release != nullptr) unused->release(unused.get());
          }};
}

}  // namespace

void bind_results(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def_ro("key", &Result::key)
      .def_ro("annotated", &Result::annotated)
      .def("own_rows", [](const Result& result) { return to_numpy(result.own_rows); })
      .def_ro("notices", &Result::notices)
      .def_prop_ro("rows", [](const Result& result) { return result.table.rows(); })
      .def_prop_ro("names", [](const Result& result) { return io::distinct_names(result.table.headings()); })
      .def_prop_ro("has_geometry",
                   [](const Result& result) { return result.table.shape_type() != io::ShapeType::kNone; })
      .def_prop_ro("crs",
                   [](const Result& result) -> std::optional<std::string> {
                     const io::Layer& layer = result.inputs.front()->layer;
                     if (result.table.unit == AngleUnit::kRadians) return std::nullopt;
                     return layer.datum_name.empty() ? "" : layer.crs_wkt;
                   })
      .def("has_tracks",
           [](const Result& result, std::size_t input) { return result.inputs.at(input)->layer.has_tracks; })
      .def("columns_with", columns_with)
      .def("points", points_of)
      .def_prop_ro("has_arrays", [](const Result& result) { return result.table.all_shapes != nullptr; })
      .def("wkb", wkb_of)
      .def("weights", weights_of)
      .def("shapes",
           [](const Result& result) {
             return arrays_of(without_gil([&] { return io::to_shapes(result.table); }));
           })
      .def("input_shapes", [](const Result& result) { return arrays_of(result.inputs.front()->layer); })
      .def("input_rows",
           [](const Result& result) {
             const io::Layer& layer = result.inputs.front()->layer;
             return nb::make_tuple(to_numpy(layer.fids), to_numpy(layer.stored_vertex));
           })
      .def("arrow_stream", arrow_stream);
  module.def("distinct_names", [](const std::vector<std::string>& names) {
    std::vector<io::Heading> headings;
    headings.reserve(names.size());
    for (const std::string& name : names) headings.push_back({name});
    return io::distinct_names(headings);
  });
}

}  // namespace geoarc::python
