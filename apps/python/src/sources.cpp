#include "apps/python/src/sources.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/arrow/import.h"
#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/columns/whole_columns.h"

namespace geoarc::python {
namespace {

using io::Field;
using io::FieldType;

nb::object function_in(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

io::CrsFacts facts_from(nb::handle facts) {
  io::CrsFacts made;
  const auto fill = [&](auto&... members) {
    std::size_t index = 0;
    ((members = nb::cast<std::remove_reference_t<decltype(members)>>(facts[index++])), ...);
  };
  fill(made.name, made.wkt, made.datum, made.metres_per_unit, made.radians_per_unit, made.is_east_and_north,
       made.counts_west, made.prime_meridian, made.semi_major_m, made.inverse_flattening);
  return made;
}

class PyprojLibrary final : public io::CrsLibrary {
 public:
  std::optional<io::Crs> describe(const std::string& text, bool /*allows_network*/) const override {
    const nb::gil_scoped_acquire held;
    const nb::object facts = function_in("geoarc._crs", "describe")(text);
    return facts.is_none() ? std::nullopt : io::make_crs(facts_from(facts[0]), facts_from(facts[1]));
  }

  bool are_same(const std::string& wkt, const std::string& other_wkt) const override {
    const nb::gil_scoped_acquire held;
    return nb::cast<bool>(function_in("geoarc._crs", "are_same")(wkt, other_wkt));
  }

  Transform transform(const Request& request) const override {
    const nb::gil_scoped_acquire held;
    nb::object made = function_in("geoarc._crs", "transform")(request.source.wkt, request.target_wkt,
                                                              request.allows_ballpark, request.is_inverse);
    if (made.is_none()) return {};
    const std::shared_ptr<nb::object> move(new nb::object(std::move(made)), [](const nb::object* object) {
      const nb::gil_scoped_acquire held_again;
      delete object;
    });
    return [move](std::span<LonLat> points) {
      const nb::gil_scoped_acquire held_again;
      (*move)(
          nb::ndarray<nb::numpy, double>(points.data(), {points.size(), 2}).cast(nb::rv_policy::reference));
    };
  }
};

Field field_with_nulls(FieldType type, const Vector<bool>& nulls) {
  return {.type = type, .is_null{nulls.data(), nulls.data() + nulls.size()}};
}

void bind_fields(nb::module_& module) {
  nb::class_<Field>(module, "Field")
      .def_static(
          "of_reals",
          [](const Vector<double>& values) {
            Field field{.type = FieldType::kReal, .reals{values.data(), values.data() + values.size()}};
            field.is_null.resize(values.size());
            std::ranges::transform(field.reals, field.is_null.begin(),
                                   [](double value) { return std::isnan(value); });
            return field;
          })
      .def_static("of_integers",
                  [](const Vector<std::int64_t>& values, const Vector<bool>& nulls, bool are_boolean) {
                    Field field =
                        field_with_nulls(are_boolean ? FieldType::kBoolean : FieldType::kInteger64, nulls);
                    field.integers.assign(values.data(), values.data() + values.size());
                    return field;
                  })
      .def_static("of_times",
                  [](const Vector<std::int64_t>& ticks, const Vector<bool>& nulls, std::int64_t per_second) {
                    Field field = field_with_nulls(FieldType::kDateTime, nulls);
                    field.reals.resize(ticks.size());
                    std::transform(
                        ticks.data(), ticks.data() + ticks.size(), field.reals.begin(),
                        [=](std::int64_t count) { return io::seconds_from_ticks(count, per_second); });
                    return field;
                  })
      .def_static("of_texts", [](const nb::list& texts, const Vector<bool>& nulls) {
        Field field = field_with_nulls(FieldType::kText, nulls);
        for (const nb::handle text : texts) field.texts.push_back(nb::cast<std::string_view>(text));
        return field;
      });
}

void start_source(Source* source, std::string crs, std::optional<bool> radians, bool is_kept) {
  new (source) Source();
  source->crs = std::move(crs);
  if (radians) source->unit = *radians ? AngleUnit::kRadians : AngleUnit::kDegrees;
  source->is_kept = is_kept;
  source->select = [](const std::string& condition, std::span<const Field> fields, std::size_t rows) {
    const nb::gil_scoped_acquire held;
    nb::dict columns;
    for (const Field& field : fields) columns[field.name.c_str()] = to_python(field);
    return nb::cast<std::vector<std::uint8_t>>(
        function_in("geoarc._tables", "select")(condition, columns, rows));
  };
}

// `roles` has one for each part, or one for all.
void set_geometry(Source& source, const Coordinates& vertices, const Vector<std::int64_t>& part_offsets,
                  const Vector<std::int64_t>& feature_offsets, const Vector<std::uint8_t>& roles,
                  nb::object heights) {
  io::Layer shapes;
  shapes.vertices = to_column<LonLat>(vertices);
  shapes.part_offsets = to_column<std::int64_t>(part_offsets);
  shapes.feature_offsets = to_column<std::int64_t>(feature_offsets);
  shapes.part_roles = roles.size() == 1 ? io::make_column(part_offsets.size() - 1, io::PartRole{roles(0)})
                                        : to_column<io::PartRole>(roles);
  source.has_lone_points =
      roles.size() == 1 && io::PartRole{roles(0)} == io::PartRole::kPoint && feature_offsets.size() == 0;
  source.heights = std::move(heights);
  source.geometry = [&source, shapes](bool with_z) {
    io::Layer layer = shapes;
    if (!with_z || source.heights.is_none()) return layer;
    const nb::gil_scoped_acquire held;
    if (const nb::object z = source.heights(); !z.is_none())
      layer.z = to_column<double>(nb::cast<Vector<double>>(z));
    return layer;
  };
}

void set_columns(Source& source, std::vector<std::string> names, nb::object column_at) {
  source.column_names = std::move(names);
  source.keeps_own_columns = true;
  source.column_at = std::move(column_at);
  source.column = [&source](std::size_t column) {
    const nb::gil_scoped_acquire held;
    return std::move(nb::cast<Field&>(source.column_at(column)));
  };
}

// `read` takes a variable's name and counts, as Dataset::read does, and returns the values.
void set_mesh(Source& source, std::vector<io::Variable> variables, nb::object read) {
  source.read_variable = std::move(read);
  source.mesh = {std::move(variables), [&source](const io::Variable& variable,
                                                 std::span<const std::size_t> counts, double* values) {
                   const nb::gil_scoped_acquire held;
                   const auto given = nb::cast<Vector<double>>(
                       source.read_variable(variable.name, std::vector(counts.begin(), counts.end())));
                   if (given.size() != io::product_of(counts))
                     throw InputError("the variable " + variable.name + " has changed its shape");
                   std::copy_n(given.data(), given.size(), values);
                 }};
}

void set_arrow(Source& source, const std::shared_ptr<io::ArrowTable>& table,
               std::optional<std::size_t> geometry, const std::string& encoding, bool declares_arcs) {
  source.column_names = table->names();
  source.column = [table](std::size_t column) { return table->field(column); };
  source.declares_arcs = declares_arcs;
  if (!geometry) return;
  source.column_names.at(*geometry).clear();
  source.geometry = [table, column = *geometry, encoding](bool with_z) {
    return table->geometry(column, encoding, with_z);
  };
}

}  // namespace

const io::CrsLibrary& crs_library() {
  static const PyprojLibrary library;
  return library;
}

nb::tuple to_python(Field field) {
  if (field.type == FieldType::kText) {
    nb::list texts;
    for (std::size_t row = 0; row < field.is_null.size(); ++row)
      texts.append(field.is_null[row] != 0 ? nb::none() : nb::cast(field.texts[row]));
    return nb::make_tuple("text", texts, nb::none());
  }
  for (std::size_t row = 0; row < field.is_null.size() && field.type >= FieldType::kReal; ++row) {
    field.reals.resize(field.is_null.size());
    if (field.is_null[row] != 0) field.reals[row] = NAN;
  }
  if (field.type == FieldType::kReal)
    return nb::make_tuple("real", to_numpy(std::move(field.reals)), nb::none());
  if (field.type == FieldType::kDateTime)
    return nb::make_tuple("time", to_numpy(io::microseconds_of(field)), nb::none());
  const bool has_nulls = std::ranges::find(field.is_null, 1) != field.is_null.end();
  return nb::make_tuple(field.type == FieldType::kBoolean ? "boolean" : "integer",
                        to_numpy(std::move(field.integers)),
                        has_nulls ? to_numpy(std::move(field.is_null)).attr("view")("bool") : nb::none());
}

void bind_sources(nb::module_& module) {
  using nb::arg;
  bind_fields(module);
  nb::class_<io::ArrowTable>(module, "ArrowTable")
      .def("__init__",
           [](io::ArrowTable* table, const nb::capsule& capsule) {
             auto& stream = *static_cast<io::ArrowArrayStream*>(capsule.data("arrow_array_stream"));
             without_gil([&] { new (table) io::ArrowTable(stream); });
           })
      .def_prop_ro("names", &io::ArrowTable::names)
      .def(
          "metadata",
          [](const io::ArrowTable& table, const std::string& key, std::optional<std::size_t> column) {
            return (column ? table.metadata_of(*column) : table.metadata())[key];
          },
          arg(), arg().none() = nb::none())
      .def("is_binary", &io::ArrowTable::is_binary);
  nb::class_<io::Variable>(module, "Variable")
      .def(nb::init<std::string, std::vector<std::string>, std::vector<std::size_t>, bool,
                    std::map<std::string, std::string>, std::map<std::string, std::vector<double>>>());
  nb::class_<Source>(module, "Source")
      .def("__init__", start_source, arg(), arg().none(), arg())
      .def("set_geometry", set_geometry, arg(), arg(), arg(), arg(), arg().none())
      .def("set_columns", set_columns)
      .def("set_mesh", set_mesh)
      .def("set_grid", [](Source& source, std::string name) { source.grid = std::move(name); })
      .def("set_arrow", set_arrow, arg(), arg().none(), arg(), arg());
}

}  // namespace geoarc::python
