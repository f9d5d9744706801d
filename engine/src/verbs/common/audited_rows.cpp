#include "engine/src/verbs/common/audited_rows.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "engine/src/table/angles.h"
#include "engine/src/verbs/common/contacts.h"
#include "geoarc/arc.h"
#include "geoarc/check.h"

namespace geoarc::verbs {
namespace {

// One of the result's columns, in whatever case its name is spelt.
class ResultColumn {
 public:
  ResultColumn(const io::Layer& result, std::string name) : result_(result), name_(std::move(name)) {
    for (const io::Field& field : result.fields) {
      if (strcasecmp(field.name.c_str(), name_.c_str()) == 0) field_ = &field;
    }
  }

  bool exists() const { return field_ != nullptr; }

  [[noreturn]] void refuse(std::size_t row, const std::string& reason) const {
    throw InputError(fmt::format("{}: feature {}: {} {}", result_.name, result_.fids[row], name_, reason));
  }

  std::string_view text(std::size_t row) const {
    const io::Cell found = cell(row);
    return std::holds_alternative<std::string_view>(found.value) ? std::get<std::string_view>(found.value)
                                                                 : "";
  }

  double number(std::size_t row) const {
    const io::Cell found = cell(row);
    if (const auto* real = std::get_if<double>(&found.value)) return *real;
    if (const auto* whole = std::get_if<std::int64_t>(&found.value)) return static_cast<double>(*whole);
    const std::string_view digits = text(row);
    double value = 0;
    if (digits.empty() || std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end()) {
      refuse(row, "is not a number");
    }
    return value;
  }

  std::int64_t whole_number(std::size_t row) const {
    const io::Cell found = cell(row);
    if (const auto* whole = std::get_if<std::int64_t>(&found.value)) return *whole;
    const double value = number(row);
    if (value != std::floor(value) || std::abs(value) > 0x1p53) refuse(row, "is not a whole number");
    return static_cast<std::int64_t>(value);
  }

 private:
  io::Cell cell(std::size_t row) const {
    if (!exists()) {
      throw InputError(
          fmt::format("{} has no column '{}'. A result needs those of intersect", result_.name, name_));
    }
    return io::cell_of(*field_, row);
  }

  const io::Layer& result_;
  std::string name_;
  const io::Field* field_ = nullptr;
};

// Turns fid, part and arc into a vertex of one input.
class ArcFinder {
 public:
  ArcFinder(const io::Layer& result, const std::string& prefix, const io::Layer& input)
      : input_(input),
        fid_(result, prefix + "fid"),
        part_(result, prefix + "part"),
        arc_(result, prefix + "arc") {
    for (std::size_t feature = 0; feature < input.feature_count(); ++feature) {
      features_.emplace(input.fids[feature], feature);
    }
  }

  std::int64_t find(std::size_t row, const LonLat& at, AngleUnit unit) const {
    const auto feature = features_.find(fid_.whole_number(row));
    if (feature == features_.end()) fid_.refuse(row, "names no feature of " + input_.name);
    const std::int64_t part =
        first_part(feature->second) +
        index(part_, row, first_part(feature->second + 1) - first_part(feature->second));
    const std::int64_t first = input_.part_offsets[part];
    const std::int64_t arcs = std::max<std::int64_t>(input_.part_offsets[part + 1] - first - 1, 1);
    if (input_.stored_vertex.empty()) return static_cast<std::int64_t>(first + index(arc_, row, arcs));
    const VertexIndex* stored = input_.stored_vertex.data();
    const auto [from, to] = std::equal_range(stored + first, stored + first + arcs,
                                             index(arc_, row, stored[first + arcs - 1] + 1));
    if (from == to) arc_.refuse(row, "is past the end, in " + input_.name);
    const auto start = static_cast<std::int64_t>(from - stored);
    return to - from == 1 ? start : nearest_piece(start, to - from, io::in_unit(at, unit, input_.unit));
  }

 private:
  std::int64_t first_part(std::size_t feature) const {
    return input_.feature_offsets.empty() ? static_cast<std::int64_t>(feature)
                                          : input_.feature_offsets[feature];
  }

  std::int64_t index(const ResultColumn& column, std::size_t row, std::int64_t count) const {
    const std::int64_t value = column.whole_number(row);
    if (value < 0 || value >= count) column.refuse(row, "is past the end, in " + input_.name);
    return value;
  }

  // Of the arcs that follow one stored edge. A vertex belongs to the one that starts there.
  std::int64_t nearest_piece(std::int64_t first, std::int64_t count, const LonLat& at) const {
    std::int64_t nearest = first;
    double least_m = std::numeric_limits<double>::infinity();
    for (std::int64_t arc = first; arc < first + count; ++arc) {
      const double distance_m =
          distance_to_arc(at, {input_.vertices[arc], input_.vertices[arc + 1]}, {.unit = input_.unit});
      if (distance_m > least_m) continue;
      least_m = distance_m;
      nearest = arc;
    }
    return nearest;
  }

  const io::Layer& input_;
  ResultColumn fid_, part_, arc_;
  std::unordered_map<std::int64_t, std::size_t> features_;
};

// From the columns if there are any, with which the geometry must agree.
LonLat position_of(const io::Layer& result, const ResultColumn& lon, const ResultColumn& lat, std::size_t row,
                   AngleUnit unit) {
  const std::int64_t part =
      result.feature_offsets.empty() ? static_cast<std::int64_t>(row) : result.feature_offsets[row];
  const LonLat drawn = io::in_unit(result.vertices[result.part_offsets[part]], result.unit, unit);
  if (!lon.exists() || !lat.exists()) return drawn;
  const LonLat stated{lon.number(row), lat.number(row)};
  constexpr double kConversionErrorM = 20e-9;
  if (result.kind == io::GeometryKind::kPoints && stated != drawn &&
      (check_points({&stated, 1}, unit) || distance(stated, drawn, {.unit = unit}) > kConversionErrorM)) {
    lon.refuse(row, fmt::format("and lat are ({}, {}), but its point is at ({}, {})", stated.lon, stated.lat,
                                drawn.lon, drawn.lat));
  }
  return stated;
}

}  // namespace

std::vector<ContactRow> read_audited_rows(const Settings& settings, const std::string& path,
                                          const Inputs& inputs) {
  const AngleUnit unit = inputs.sphere.unit;
  const io::Layer result = settings.read_other(path, {.wanted = io::Wanted::kLinesOrPoints,
                                                      .fields = {"all"},
                                                      .columns = {"lon=lon", "lat=lat"},
                                                      .table_unit = unit});
  if (const std::int64_t lost = result.omitted.without_geometry + result.omitted.other_geometry; lost > 0) {
    throw InputError(fmt::format("{} has {} without a position", path, counted(lost, "row")));
  }
  const ArcFinder a(result, "a_", inputs.a());
  const ArcFinder b(result, "b_", inputs.b());
  const auto column = [&](const char* name) { return ResultColumn(result, name); };
  const ResultColumn kind = column("kind"), lon = column("lon"), lat = column("lat");
  const ResultColumn end_lon = column("end_lon"), end_lat = column("end_lat"), length = column("length");
  std::vector<ContactRow> rows(result.feature_count());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto* name = std::ranges::find(kKindNames, kind.text(i));
    if (name == kKindNames.end()) kind.refuse(i, "is not cross, touch or overlap");
    const LonLat at = position_of(result, lon, lat, i, unit);
    rows[i] = {static_cast<ContactKind>(name - kKindNames.begin()), a.find(i, at, unit), b.find(i, at, unit),
               at};
    if (rows[i].kind != ContactKind::kOverlap) continue;
    rows[i].end = {end_lon.number(i), end_lat.number(i)};
    rows[i].length_m = length.number(i);
  }
  return rows;
}

}  // namespace geoarc::verbs
