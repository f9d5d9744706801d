#include "engine/src/table/mesh/read_mesh.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/mesh/idle_cells.h"
#include "engine/src/table/mesh/lon_lat_cells.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// As polygons, a grid takes some 200 bytes for each cell.
constexpr std::size_t kMostBoxes = 40'000'000;

// The variables that have one value for each cell are the layer's columns.
class CellColumns {
 public:
  CellColumns(const VariableReader& reader, const Mesh& mesh) : reader_(reader), mesh_(mesh) {
    const ReadOptions& options = reader.job.options;
    std::vector<std::string> asked = names_in(options.where);
    for (const auto* list : {&options.fields, &options.fields_if_present})
      std::ranges::transform(*list, std::back_inserter(asked), lower_case);
    for (const Variable& variable : reader.all()) {
      if (!VariableReader::lies_on(variable, mesh.dimensions)) continue;
      if (product_of(variable.shape) == mesh.size()) {
        names.push_back(variable.name);
      } else if (std::ranges::count(asked, lower_case(variable.name)) > 0) {
        reader.fail(variable, fmt::format("has {} values for each cell. Cut the file to one time and level "
                                          "or, for them all, make weights.",
                                          grouped(product_of(variable.shape) / mesh.size())));
      }
    }
  }

  Field field(std::size_t column, std::span<const std::int64_t> cells) const {
    const Variable& variable = *reader_.find(names[column]);
    const MissingValues missing(reader_.job.options.nodata, '.');
    const Column<double> values = reader_.values_on(variable, mesh_.dimensions);
    const auto is_whole = [](double value) {
      return !(std::abs(value) > 0x1p53 || value - std::floor(value) > 0);
    };
    Field made{variable.name, variable.is_integer && std::ranges::all_of(values, is_whole)
                                  ? FieldType::kInteger64
                                  : FieldType::kReal};
    for (const std::int64_t cell : cells) {
      const double value = missing.has_number(values[cell]) ? kMissing : values[cell];
      append_cell(made, made.type == FieldType::kReal || std::isnan(value)
                            ? Cell(value)
                            : Cell(static_cast<std::int64_t>(value)));
    }
    return made;
  }

  std::vector<std::string> names;

 private:
  const VariableReader& reader_;
  const Mesh& mesh_;
};

// Returns how many went.
template <class Goes>
std::size_t remove_cells(Column<std::int64_t>& cells, const Goes& goes) {
  const auto kept =
      static_cast<std::size_t>(std::remove_if(cells.begin(), cells.end(), goes) - cells.begin());
  return std::exchange(cells, {cells.block(), kept}).size() - kept;
}

// Of each group stays the first of those that most variables have a value for.
std::vector<std::int64_t> spare_repeats(const VariableReader& reader, const Mesh& mesh,
                                        const std::vector<std::vector<std::int64_t>>& groups) {
  std::map<std::int64_t, int> values_at;
  for (const Variable& variable : reader.all()) {
    if (groups.empty() || !VariableReader::lies_on(variable, mesh.dimensions)) continue;
    const Column<double> values = reader.values_on(variable, mesh.dimensions);
    for (const std::vector<std::int64_t>& group : groups) {
      for (const std::int64_t cell : group) values_at[cell] += std::isnan(values[cell]) ? 0 : 1;
    }
  }
  std::vector<std::int64_t> spare;
  for (const std::vector<std::int64_t>& group : groups)
    std::ranges::remove_copy(group, std::back_inserter(spare),
                             std::ranges::max(group, {}, [&](std::int64_t cell) { return values_at[cell]; }));
  std::ranges::sort(spare);
  return spare;
}

void remove_idle_cells(const VariableReader& reader, const Mesh& mesh, RawLayer& raw) {
  Column<std::int64_t>& cells = raw.layer.fids;
  const auto note = [&](std::size_t count, const char* what) {
    if (count > 0) raw.notice(fmt::format("left out {} {}.", counted(count, "cell"), what));
  };
  if (!mesh.mask.empty())
    note(remove_cells(cells, [&](std::int64_t cell) { return mesh.is_masked(cell); }),
         "that its mask excludes");
  if (mesh.grid()) return;
  const std::size_t flat = remove_cells(cells, [&](std::int64_t cell) { return has_no_area(mesh, cell); });
  if (flat == mesh.size())
    reader.job.fail("has no cell with any area. A mesh needs the longitudes and latitudes of its corners.");
  note(flat, "of no area");
  const std::vector<std::int64_t> spare = spare_repeats(reader, mesh, find_repeats(mesh, cells));
  if (spare.empty()) return;
  if (reader.job.options.keeps_repeated_cells)
    return raw.notice(fmt::format("has {} with the same corners as another. Each has its own results.",
                                  counted(spare.size(), "cell")));
  note(remove_cells(cells, [&](std::int64_t cell) { return std::ranges::binary_search(spare, cell); }),
       "with the same corners as another");
}

// CDO uses a file of weights only if its mask is that of the data's missing values, which a condition can
// give.
void mask_all_but(std::span<const std::uint8_t> selected, Mesh& mesh) {
  Column<double> mask = make_column<double>(selected.size());
  for (std::size_t cell = 0; cell < mask.size(); ++cell)
    mask[cell] = mesh.is_masked(cell) ? 0 : selected[cell];
  mesh.mask = std::move(mask);
}

void set_rings(const Mesh& mesh, Layer& layer) {
  layer.part_roles = make_column(layer.fids.size(), PartRole::kOuterRing);
  layer.vertices = mesh.vertices;
  layer.part_offsets = mesh.offsets;
  if (layer.fids.size() == mesh.size()) return;
  Buffer<LonLat> vertices;
  layer.part_offsets = make_column<std::int64_t>(layer.fids.size() + 1, 0);
  for (std::size_t feature = 0; feature < layer.fids.size(); ++feature) {
    vertices.append(mesh.ring(layer.fids[feature]));
    layer.part_offsets[feature + 1] = static_cast<std::int64_t>(vertices.size());
  }
  layer.vertices = vertices.release();
}

void set_geometry(const ReadJob& job, const Mesh& mesh, Layer& layer) {
  if (mesh.has_rings()) return set_rings(mesh, layer);
  const bool is_alone = job.lacked_columns[kWhere] == LackedColumns::kRefused;
  if (mesh.grid() && job.options.takes_grids && !job.options.finds_variety && is_alone) {
    layer.part_offsets = make_column<std::int64_t>(1, 0);
  } else if (layer.fids.size() <= kMostBoxes) {
    set_boxes(mesh, layer.fids, layer);
  } else {
    job.fail(fmt::format("has {} cells, and at most {} can be taken as polygons. Use a coarser grid.",
                         grouped(layer.fids.size()), grouped(kMostBoxes)));
  }
}

RawLayer to_layer(const VariableReader& reader, Mesh cells, const SelectRows& select) {
  const ReadJob& job = reader.job;
  if (cells.size() == 0) job.fail("has no cells.");
  if (cells.size() > kMaxGridCells)
    job.fail(fmt::format("has over {} cells. Cut it into parts.", grouped(kMaxGridCells)));
  RawLayer raw;
  raw.declares_arcs = !find_grid(cells);
  if (job.options.edges == Edges::kArc) cells.lon_edges.clear();
  Layer& layer = raw.layer;
  const auto shared = std::make_shared<Mesh>(std::move(cells));
  Mesh& mesh = *shared;
  layer.mesh = shared;
  layer.name = job.name;
  layer.sources = {{job.name, ""}};
  layer.kind = GeometryKind::kPolygons;
  layer.fids = make_column<std::int64_t>(mesh.size());
  std::iota(layer.fids.begin(), layer.fids.end(), 0);
  raw.end_fid = std::ssize(layer.fids);
  raw.names_lonlat = raw.is_borrowed = true;
  for (const std::string& notice : mesh.notices) raw.notice(notice);

  const CellColumns columns(reader, mesh);
  const ColumnPlan plan = plan_columns(job, columns.names);
  raw.has_named = plan.has_named;
  layer.column_names = plan.names;
  if (!job.options.layer.empty())
    raw.has_named["--layer " + in_quotes(job.options.layer)] = reader.find(job.options.layer) != nullptr;
  const std::optional<std::vector<std::size_t>> compared = columns_in_condition(job, kWhere, plan.names);
  const std::vector<std::string> none_lacked;
  note_condition(job, kWhere, compared ? &none_lacked : nullptr, raw);
  std::vector<std::uint8_t> selected;
  if (compared) {
    std::vector<Field> fields;
    for (const std::size_t column : *compared) fields.push_back(columns.field(column, layer.fids));
    selected = select(job.options.where, fields, mesh.size());
    remove_cells(layer.fids, [&](std::int64_t cell) { return selected[cell] == 0; });
  }
  remove_idle_cells(reader, mesh, raw);
  if (compared) mask_all_but(selected, mesh);
  set_geometry(job, mesh, layer);
  for (const std::size_t column :
       std::span(plan.fields).first(plan.fields.size() - (plan.ends_with_label ? 1 : 0)))
    layer.fields.push_back(columns.field(column, layer.fids));
  return raw;
}

}  // namespace

bool names_grid(std::string_view name) { return name.starts_with(kGridPrefix); }

RawLayer read_grid(const ReadJob& job, const std::string& name, const SelectRows& select) {
  return to_layer({job, Dataset()}, cells_of_grid(name), select);
}

RawLayer read_mesh(const ReadJob& job, const Dataset& dataset, const SelectRows& select) {
  const VariableReader reader(job, dataset);
  return to_layer(reader, read_cells(reader), select);
}

}  // namespace geoarc::io
