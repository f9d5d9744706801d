#include "apps/cli/file_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "apps/cli/progress.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/columns/whole_columns.h"
#include "geoarc/io/map.h"
#include "geoarc/io/raster.h"
#include "io/src/write/format.h"
#include "io/src/write/packing.h"
#include "io/src/write/weights_file.h"

namespace geoarc::cli {
namespace {

std::string short_name(const io::Layer& layer) {
  const std::string file = std::filesystem::path(layer.name).filename().string();
  const bool names_layer = layer.sources.size() == 1 && !layer.sources.front().layer.empty();
  return names_layer ? file + ": " + layer.sources.front().layer : file;
}

void append(const io::Shape& from, const io::Shape::Part& part, io::Shape& to) {
  to.add(part.role, std::span(from.vertices).subspan(part.begin, part.end - part.begin));
}

}  // namespace

std::vector<MapShapes> shapes_of(const verbs::ResultBatch& batch) {
  std::vector<MapShapes> all;
  io::Shape shape;
  for (const io::MapResult& drawing : batch.drawings) {
    MapShapes& shapes = all.emplace_back(MapShapes{drawing.label});
    for (std::size_t row = 0; row < drawing.rows; ++row) {
      shape.clear();
      drawing.fill_shape(row, shape);
      if (shape.parts.empty()) continue;
      for (const io::Shape::Part& part : shape.parts) append(shape, part, shapes.parts);
      shapes.row_ends.push_back(shapes.parts.parts.size());
      if (drawing.zone) shapes.zones.push_back(drawing.zone(row));
    }
  }
  return all;
}

FileSink::FileSink(Command& command, Summary& summary)
    : command_(command), summary_(summary), outlasts_reader_(!command.map_path.empty()) {
  command.output.on_notice = [&summary](const std::string& notice) { summary.add_notice(notice); };
}

bool FileSink::writes_raster() const {
  return command_.request.form().grid && io::is_raster(command_.output);
}

bool FileSink::writes_weights() const {
  return command_.request.form().gives_weights && io::is_netcdf(command_.output);
}

void FileSink::set_layers(std::span<const io::Layer> layers) {
  layers_ = layers;
  if (writes_weights()) std::ranges::for_each(layers.first(2), io::require_mesh);
}

void FileSink::check_targets(std::vector<std::string> input_files) const {
  const verbs::ResultForm& form = command_.request.form();
  const bool has_map = !command_.map_path.empty();
  const bool is_picture = form.grid && (has_map || io::is_png(command_.output));
  if (has_map && !form.can_be_drawn && !form.grid)
    throw UsageError("this result has no positions for --map to draw");
  if (!command_.shown_column.empty() && !is_picture)
    throw UsageError("--show is for a picture of a grid: add --map FILE.png");
  if (command_.request.settings().ellipsoid && writes_weights())
    throw UsageError("weights for meshes are on the sphere, as their models are: leave out --ellipsoid");
  if (command_.normalization && !writes_weights())
    throw UsageError("--normalize is for the weights between two meshes: add -o FILE.nc");
  if (command_.request.info().can_give_weights && io::is_netcdf(command_.output) && !writes_weights())
    throw UsageError(
        "a .nc file is for the weights between two meshes. For this result, write a table, such as -o "
        "FILE.csv");
  if (!command_.overlays.empty() && !is_picture && !has_map)
    throw UsageError("--overlay is for a picture: add --map FILE.png");

  input_files.emplace_back("/dev/stdin");  // It stands for the file in `geoarc VERB - < FILE`.
  if (writes_raster()) {
    if (form.grid_has_box) io::check_raster_size(form.grid->cell_deg(), form.grid->box());
    io::check_raster_target(command_.output, input_files);
  } else if (writes_weights()) {
    io::check_weights_target(command_.output, input_files);
  } else {
    if (form.may_lack_geometry) io::check_takes_rows_without_geometry(command_.output);
    io::check_table_target(command_.output, input_files);
  }
  if (has_map) io::check_map_target(map_output(), input_files);
}

void FileSink::check_fits(const io::Layer& first) const {
  const verbs::ResultForm& form = command_.request.form();
  const bool makes_raster = form.grid && (writes_raster() || !command_.map_path.empty());
  if (makes_raster && form.grid_holds_input && !form.grid_has_box)
    io::check_raster_size(form.grid->cell_deg(), first.points());
}

void FileSink::take(const verbs::ResultBatch& batch) {
  const bool has_map = !command_.map_path.empty();
  if (has_map && !command_.request.form().grid) take_shapes(shapes_of(batch));
  if (!batch.rows) return;
  if (writes_weights()) return void(weight_rows_.emplace_back(*batch.rows, command_.output.threads));
  if (has_map && command_.request.form().grid) write_raster(batch, map_output());
  if (writes_raster()) {
    rows_ = batch.rows->rows();
    return write_raster(batch, command_.output);
  }
  use_writer([&](io::TableWriter& writer) {
    writer.write(*batch.rows);
    return batch.rows->rows();
  });
}

void FileSink::pack_rows(const io::Table& rows, const std::function<void(std::string_view)>& take) const {
  if (writes_weights()) return take(io::to_bytes(io::WeightRows(rows, command_.output.threads)));
  io::pack_table(rows, command_.output, take);
}

void FileSink::take_packed_rows(std::string_view pack) {
  if (writes_weights()) return weight_rows_.push_back(io::from_bytes<io::WeightRows>(pack));
  use_writer([&](io::TableWriter& writer) { return io::write_pack(writer, pack); });
}

void FileSink::take_shapes(const std::vector<MapShapes>& more) {
  for (const auto& [label, shape, row_ends, zones] : more) {
    auto same = std::ranges::find(shapes_, label, &MapShapes::label);
    if (same == shapes_.end()) same = shapes_.insert(same, {label});
    for (const std::size_t end : row_ends) same->row_ends.push_back(same->parts.parts.size() + end);
    same->zones.insert(same->zones.end(), zones.begin(), zones.end());
    for (const io::Shape::Part& part : shape.parts) append(shape, part, same->parts);
  }
}

void FileSink::use_writer(const std::function<std::size_t(io::TableWriter&)>& write) {
  if (reader_has_stopped_) return;
  const Clock::time_point start = Clock::now();
  if (!writer_) writer_.emplace(command_.output);
  try {
    rows_ += write(*writer_);
  } catch (const io::OutputClosed&) {
    reader_has_stopped_ = true;
    if (!outlasts_reader_) throw;
  }
  writing_s_ += seconds_since(start);
}

void FileSink::write_raster(const verbs::ResultBatch& batch, const io::Output& output) {
  const Clock::time_point start = Clock::now();
  const verbs::ResultForm& form = command_.request.form();
  const io::Table& table = *batch.rows;
  io::Raster raster{
      .cell_deg = form.grid->cell_deg(),
      .cells = table.rows(),
      .cell_at = [&](std::size_t row) { return form.grid->place(batch.cells[row]); },
      .extent = form.grid_has_box ? std::optional(form.grid->box()) : std::nullopt,
      .crs_wkt = table.crs_wkt,
      .title = fmt::format("geoarc {} {}", command_.request.info().name, short_name(layers_.front()))};
  std::vector<std::string> names;
  for (const io::Table::Group& group : table.groups()) {
    const io::Heading& heading = table.headings()[group.first_column];
    if (heading.legend.empty()) continue;
    const auto field =
        std::make_shared<io::Field>(std::move(io::to_fields(table, group, command_.output.threads).front()));
    // Most programs show a GeoTIFF's first band.
    const std::ptrdiff_t place = heading.name == "per_km2" ? 0 : std::ssize(names);
    names.insert(names.begin() + place, heading.name);
    raster.bands.insert(raster.bands.begin() + place,
                        {heading.legend, [field](std::size_t row) { return io::number_at(*field, row); },
                         !io::is_one_of(heading.name, {"sum", "mean", "min", "max"})});
  }
  const bool shows_mean = names.front() != "per_km2" && std::ranges::count(names, "mean") > 0;
  const std::string shown = !command_.shown_column.empty() ? command_.shown_column
                            : shows_mean                   ? "mean"
                                                           : names.front();
  raster.shown_band = std::ranges::find(names, shown) - names.begin();
  if (raster.shown_band == names.size())
    throw UsageError(fmt::format("--show: this grid has no '{}', but {}", shown, io::quoted_list(names)));
  if (io::RasterBand& band = raster.bands[raster.shown_band]; shown == "duration" && io::is_png(output))
    band = {"duration (hours)", [seconds = band.value_at](std::size_t row) { return seconds(row) / 3600; },
            true};
  for (const io::Layer& overlay : layers_.subspan(command_.input_names.size()))
    raster.overlays.push_back(overlay.lines());
  io::write_raster(raster, output);
  writing_s_ += seconds_since(start);
}

void FileSink::write_map() const {
  io::Map map{.title = fmt::format("geoarc {}", command_.request.info().name),
              .result_unit = command_.request.settings().unit};
  for (const io::Layer& layer : layers_)
    map.inputs.push_back(
        {short_name(layer), layer.lines(), map.inputs.size() >= command_.input_names.size()});
  for (const MapShapes& shapes : shapes_) {
    const auto fill_shape = [&shapes](std::size_t row, io::Shape& shape) {
      for (std::size_t part = row == 0 ? 0 : shapes.row_ends[row - 1]; part < shapes.row_ends[row]; ++part)
        append(shapes.parts, shapes.parts.parts[part], shape);
    };
    map.results.push_back({shapes.label, shapes.row_ends.size(), fill_shape});
    if (!shapes.zones.empty())
      map.results.back().zone = [&shapes](std::size_t row) { return shapes.zones[row]; };
  }
  io::write_map(map, map_output());
}

std::optional<std::string> FileSink::commit(Engine& engine) {
  const bool has_map = !command_.map_path.empty();
  if (has_map && !command_.request.form().grid) write_map();
  if (writes_weights()) {
    const Clock::time_point start = Clock::now();
    rows_ = io::write_weights(engine, std::move(weight_rows_), layers_[0], layers_[1], command_.normalization,
                              command_.output);
    writing_s_ += seconds_since(start);
  }
  if (writer_) {
    use_writer([](io::TableWriter& writer) {
      writer.commit();
      return 0;
    });
  }
  if (reader_has_stopped_) return std::nullopt;
  return fmt::format("{} to {}{}",
                     io::counted(rows_, writes_raster()    ? "occupied cell"
                                        : writes_weights() ? "weight"
                                                           : "row"),
                     command_.output.is_standard_output() ? "standard output" : command_.output.path,
                     has_map ? " and drew " + command_.map_path : "");
}

}  // namespace geoarc::cli
