#include "engine/src/table/source/coordinate_columns.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

using Rows = std::span<const std::vector<std::string>>;

// +1 or -1, or 0 if the cell is no hemisphere of this axis.
int sign_of_hemisphere(std::string_view cell, Axis axis) {
  return direction_of_word(lower_case(trimmed(cell)), axis);
}

// Going by its first cell.
bool holds_hemispheres(Rows rows, std::size_t column, Axis axis) {
  const auto filled = std::ranges::find_if(
      rows, [&](const auto& row) { return column < row.size() && !row[column].empty(); });
  return filled != rows.end() && sign_of_hemisphere((*filled)[column], axis) != 0;
}

// The column after each coordinate, if all of those hold hemispheres. Else the nearest that is also named so.
std::optional<std::size_t> find_hemispheres(const GeometryColumns& geometry, std::size_t index,
                                            std::span<const std::string> names, Rows rows) {
  const std::size_t next = geometry[index] + 1;
  if (holds_hemispheres(rows, next, axis_at(index)) &&
      holds_hemispheres(rows, geometry[index ^ 1U] + 1, axis_at(index + 1)))
    return next;
  for (std::size_t distance = 0; distance < names.size(); ++distance) {
    for (const std::size_t column : {next + distance, next - 1 - distance}) {
      if (column < names.size() && is_hemisphere_name(names[column]) &&
          holds_hemispheres(rows, column, axis_at(index)))
        return column;
    }
  }
  return std::nullopt;
}

bool is_unit_cell(std::string_view cell) {
  return std::ranges::none_of(cell, is_digit) && read_angle_words(cell, Axis::kLongitude).unit;
}

}  // namespace

std::vector<GeometryColumns> map_header(const ReadJob& job, FindColumns find_columns,
                                        std::vector<std::string>& names, std::vector<std::string>& roles,
                                        std::map<std::string, bool>& has_named) {
  roles.assign(names.size(), "");
  std::vector<std::string> meanings = names;
  std::vector<std::string> renamed = names;
  for (const std::string& entry : job.options.columns) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos) continue;
    const std::string name(trimmed(entry.substr(0, equals)));
    const std::string original(trimmed(entry.substr(equals + 1)));
    const std::optional<std::size_t> column = find_column(job, names, original);
    has_named["--columns " + in_quotes(original)] = column.has_value();
    if (column) meanings[*column] = (is_geometry_name(name) ? roles : renamed)[*column] = name;
  }
  names = std::move(renamed);
  std::vector<GeometryColumns> readings = find_columns(meanings);
  for (std::size_t column = 0; column < roles.size(); ++column) {
    if (!roles[column].empty())
      std::erase_if(readings,
                    [&](const GeometryColumns& reading) { return std::ranges::count(reading, column) == 0; });
  }
  return readings;
}

void ask_which_geometry(const ReadJob& job, const std::vector<GeometryColumns>& readings,
                        std::span<const std::string> names) {
  std::string choices;
  for (const GeometryColumns& reading :
       std::span(readings).first(std::min<std::size_t>(readings.size(), 6))) {
    const auto offer = [&](const std::string& value) {
      choices += (choices.empty() ? "" : " or ") + job.option("columns") + " " + for_shell(value);
    };
    const std::string& name = names[reading[0]];
    if (!is_position(reading)) offer(as_columns_option(reading, names));
    if (is_position(reading) && order_in_name(name) != CellOrder::kSwapped) offer("latlon=" + name);
    if (is_position(reading) && order_in_name(name) != CellOrder::kUsual) offer("lonlat=" + name);
  }
  if (is_result(names))
    job.fail(fmt::format("has no one geometry.{} Or, for just those points, give {}.", kGiveWkt, choices));
  job.fail("which columns hold the geometry? Give " + choices + ".");
}

CoordinateColumns::CoordinateColumns(const ReadJob& job, GeometryColumns geometry,
                                     std::vector<std::string> names, std::span<const std::string> roles,
                                     Rows rows)
    : geometry_(std::move(geometry)),
      names_(std::move(names)),
      option_(job.option("columns")),
      columns_(geometry_.size()) {
  if (geometry_.size() == 1) return;
  const auto has_digit = [](const std::string& cell) { return std::ranges::any_of(cell, is_digit); };
  const bool has_units_row = !rows.empty() && std::ranges::all_of(geometry_, [&](std::size_t column) {
    const std::string_view cell = column < rows[0].size() ? std::string_view(rows[0][column]) : "";
    return is_unit_cell(cell) || (cell == "-" && std::ranges::none_of(rows[0], has_digit));
  });
  std::optional<std::size_t> doubtful;
  for (std::size_t index = 0; index < geometry_.size(); ++index) {
    const Axis axis = axis_at(index);
    const std::size_t column = geometry_[index];
    Meaning& meaning = columns_[index];
    if (has_units_row) meaning.units_cell = rows[0][column];
    const AngleWords in_units_row = read_angle_words(meaning.units_cell, axis);
    const AngleWords chosen = read_angle_words(roles[column], axis);
    AngleWords named = read_angle_words(names_[column], axis);
    // In lon_s and lat_s, the s is no direction.
    if (read_angle_words(names_[geometry_[index ^ 1U]], axis).direction == named.direction)
      named.direction = 0;

    const std::optional<AngleUnit> unit = chosen.unit         ? chosen.unit
                                          : in_units_row.unit ? in_units_row.unit
                                                              : named.unit;
    if (unit && unit_ && unit != unit_)
      job.fail("its header has one coordinate in degrees and another in radians.");
    if (unit) unit_ = unit;
    if (is_position(geometry_)) {
      const std::string_view note =
          std::string_view(names_[column])
              .substr(std::min(names_[column].find_first_of("(["), names_[column].size()));
      if (read_angle_words(note, axis).direction < 0 || in_units_row.direction < 0)
        job.fail(fmt::format("column {} counts west or south. Split it into two columns.",
                             in_quotes(names_[column])));
      continue;
    }

    meaning.is_chosen = chosen.direction != 0;
    const int stated = in_units_row.direction != 0 ? in_units_row.direction : named.direction;
    meaning.is_reversed = (meaning.is_chosen ? chosen.direction : stated) < 0;
    meaning.hemisphere = find_hemispheres(geometry_, index, names_, rows.subspan(has_units_row ? 1 : 0));
    is_plain_ = is_plain_ && !meaning.is_reversed && !meaning.hemisphere;
    // west_lon beside east_lon may be the side of a box.
    const bool is_by_name = meaning.is_reversed && !meaning.is_chosen && in_units_row.direction == 0;
    const auto is_opposite = [&](const std::string& name) {
      return axis_of_name(name) == axis && read_angle_words(name, axis).direction > 0;
    };
    if (is_by_name && !doubtful && std::ranges::any_of(names_, is_opposite)) doubtful = index;
  }
  if (doubtful) {
    job.fail(fmt::format("column {} may be the side of a box. {}.", in_quotes(names_[geometry_[*doubtful]]),
                         both_fixes(*doubtful)));
  }
}

bool CoordinateColumns::is_unit(std::size_t index, std::string_view cell) const {
  const AngleWords words = read_angle_words(cell, axis_at(index));
  const AngleWords first = read_angle_words(columns_[index].units_cell, axis_at(index));
  if (cell == "-") return columns_[index].units_cell == cell;
  return is_unit_cell(cell) && words.unit == first.unit.value_or(AngleUnit::kDegrees) &&
         (words.direction < 0) == (first.direction < 0);
}

std::optional<std::string> CoordinateColumns::orient(std::size_t index, std::string_view cell,
                                                     std::string_view hemisphere, double& number) const {
  const Meaning& meaning = columns_[index];
  const auto subject = [&] {
    return fmt::format("{} in column {}", in_quotes(cell), in_quotes(names_[geometry_[index]]));
  };
  if (meaning.hemisphere) {
    const int sign = sign_of_hemisphere(hemisphere, axis_at(index));
    if (sign == 0 && number != 0)
      return fmt::format("{} has no hemisphere: {} is none", subject(), in_quotes(hemisphere));
    if (sign > 0 && number < 0)
      return fmt::format("{} contradicts its hemisphere, {}", subject(), in_quotes(hemisphere));
    if (sign < 0 && number > 0) number = -number;
  } else if (meaning.is_reversed && !has_hemisphere(cell, axis_at(index))) {
    if (number < 0 && !meaning.is_chosen) return subject() + " is negative. " + both_fixes(index);
    number = 0 - number;
  }
  return std::nullopt;
}

// They keep what was chosen for the other coordinates.
std::string CoordinateColumns::both_fixes(std::size_t index) const {
  const auto direction = [](std::size_t coordinate, bool is_reversed) {
    if (axis_at(coordinate) == Axis::kLongitude) return is_reversed ? "west" : "east";
    return is_reversed ? "south" : "north";
  };
  const auto fix = [&](bool is_reversed) {
    std::vector<std::string> directions(columns_.size());
    for (std::size_t other = 0; other < columns_.size(); ++other) {
      if (columns_[other].is_chosen) directions[other] = direction(other, columns_[other].is_reversed);
    }
    directions[index] = direction(index, is_reversed);
    return fmt::format("{} is positive, give {} {}", directions[index], option_,
                       for_shell(as_columns_option(geometry_, names_, directions)));
  };
  return fmt::format("If {}. If {}", fix(false), fix(true));
}

}  // namespace geoarc::io
