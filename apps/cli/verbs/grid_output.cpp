#include "verbs/grid_output.h"

#include <fmt/core.h>

#include <algorithm>

namespace geoarc::cli {
namespace {

// A column of the table, or a band of the raster.
struct Statistic {
  std::string name;
  io::RasterBand band;
};

Box parse_box(const std::string& text) {
  const std::vector<std::string> sides = parse_list(text);
  if (sides.size() != 4) throw UsageError(fmt::format("'{}' is not WEST,SOUTH,EAST,NORTH", text));
  return {parse_number(sides[0]), parse_number(sides[1]), parse_number(sides[2]), parse_number(sides[3])};
}

template <class T>
io::RasterBand band_of(std::string label, const Column<T>& column, bool is_amount) {
  return {std::move(label), [&column](std::size_t row) { return static_cast<double>(column[row]); },
          is_amount};
}

std::vector<Statistic> statistics_of(const Cells& cells, Binned binned, const std::string& value_name) {
  if (binned == Binned::kLengths) return {{"length", band_of("length (m)", cells.length_m, true)}};
  std::vector<Statistic> all = {{"count", band_of("count", cells.count, true)}};
  if (binned == Binned::kCounts) return all;
  const std::pair<const char*, const Column<double>*> columns[] = {
      {"sum", &cells.sum}, {"mean", &cells.mean}, {"min", &cells.min}, {"max", &cells.max}};
  for (const auto& [name, column] : columns)
    all.push_back({name, band_of(fmt::format("{} of {}", name, value_name), *column, false)});
  return all;
}

Statistic density_of(const Statistic& amount, const Cells& cells, const Grid& grid, double radius_m) {
  const auto value_at = [amount_at = amount.band.value_at, &cells, &grid, radius_m](std::size_t row) {
    return amount_at(row) / (grid.area_m2(cells.id[row], radius_m) / 1e6);
  };
  return {"per_km2", {amount.band.name + " per km²", value_at, true}};
}

io::Table table_of(const Job& job, const Grid& grid, const Cells& cells,
                   const std::vector<Statistic>& statistics) {
  io::Table table = job.table(cells.size());
  const auto centre = [&grid, &cells, unit = table.unit](std::size_t row) {
    return grid.centre(cells.id[row], unit);
  };
  table.add_group({{"lon"}, {"lat"}}, [centre](std::size_t row, io::Cell* place) {
    const LonLat point = centre(row);
    place[0] = point.lon;
    place[1] = point.lat;
  });
  for (const auto& [name, band] : statistics) {
    if (name == "count") {
      table.add(name, io::FieldType::kInteger64, [&cells](std::size_t row) { return cells.count[row]; });
    } else {
      table.add(name, io::FieldType::kReal, band.value_at);
    }
  }
  table.set_shapes(io::ShapeType::kPoint, [centre](std::size_t row, io::Shape& shape) {
    const LonLat point = centre(row);
    shape.add(io::PartRole::kPoint, {&point, 1});
  });
  return table;
}

io::Raster raster_of(const Grid& grid, const Cells& cells, std::vector<Statistic> statistics,
                     const std::string& shown) {
  const auto cell_at = [&](std::size_t row) { return grid.place(cells.id[row]); };
  io::Raster raster{.cell_deg = grid.cell_deg(), .cells = cells.size(), .cell_at = cell_at};
  // Most programs show a GeoTIFF's first band.
  if (statistics.back().name == "per_km2")
    std::rotate(statistics.begin(), statistics.end() - 1, statistics.end());
  raster.shown_band = std::ranges::find(statistics, shown, &Statistic::name) - statistics.begin();
  if (raster.shown_band == statistics.size())
    throw UsageError(fmt::format("--show: this grid has no '{}'", shown));
  for (Statistic& statistic : statistics) raster.bands.push_back(std::move(statistic.band));
  return raster;
}

}  // namespace

void GridOutput::declare(Options& options, const std::string& cell_option, const std::string& cell_help) {
  cell_option_ = cell_option;
  options.number(cell_option, "DEG", cell_help, cell_deg_, parse_positive);
  options.value("--bbox", "W,S,E,N",
                "Keep the cells that overlap this box, in degrees. 170,-50,-170,0 spans 180",
                [this](const std::string& text) { box_ = parse_box(text); });
  options.flag("--per-km2", "Add per_km2: each cell's count or length over its area", per_km2_);
  options.value(
      "--overlay", "LAYER", "Draw this over a .png, such as coastlines. May be repeated",
      [this](const std::string& text) { overlays_.push_back(text); }, true);
  options.text("--show", "COLUMN", "What a .png shows. Default: per_km2, else mean, else count or length",
               shown_);
}

void GridOutput::check_unwanted() const {
  if (box_ || per_km2_ || !overlays_.empty() || !shown_.empty())
    throw UsageError("--bbox, --per-km2, --overlay and --show need " + cell_option_);
}

void GridOutput::read(Job& job) {
  grid_.emplace(cell_deg_.value(), box_.value_or(Box()));
  Settings& settings = job.settings();
  if (!io::is_png(settings.output) && !(overlays_.empty() && shown_.empty()))
    throw UsageError("--overlay and --show are for a picture: add -o FILE.png");
  if (io::is_raster(settings.output) && box_) io::check_raster_size(grid().cell_deg(), grid().box());
  first_overlay_ = settings.inputs.size();
  for (const std::string& name : overlays_)
    settings.inputs.push_back({name, {.wanted = io::Wanted::kLinesOrPoints, .table_unit = settings.unit}});
  job.read(Writes::kTableOrRaster);
}

Cells GridOutput::fill(Job& job, Binned binned, const std::function<void(Bins&, const Shares&)>& add) const {
  Bins bins(job.engine(), grid(), binned);
  job.add_up([&](Engine& /*engine*/, const Shares& shares) { add(bins, shares); });
  const auto to_bytes = [&] {
    const std::vector<std::byte> bytes = bins.to_bytes();
    return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  job.gather(to_bytes, [&](std::string_view bytes) { bins.merge(std::as_bytes(std::span(bytes))); });
  return job.is_first_rank() ? bins.cells(job.sphere().radius_m) : Cells();
}

void GridOutput::write(Job& job, const Cells& cells, Binned binned, const std::string& value_name) const {
  std::vector<Statistic> statistics = statistics_of(cells, binned, value_name);
  if (per_km2_) statistics.push_back(density_of(statistics.front(), cells, grid(), job.sphere().radius_m));
  if (!io::is_raster(job.settings().output)) return job.write(table_of(job, grid(), cells, statistics));

  const std::string usual = per_km2_                    ? "per_km2"
                            : binned == Binned::kValues ? "mean"
                                                        : statistics.front().name;
  io::Raster raster = raster_of(grid(), cells, statistics, shown_.empty() ? usual : shown_);
  if (box_) raster.extent = grid().box();
  for (std::size_t i = 0; i < overlays_.size(); ++i)
    raster.overlays.push_back(job.input(first_overlay_ + i).lines());
  job.write(std::move(raster));
}

}  // namespace geoarc::cli
