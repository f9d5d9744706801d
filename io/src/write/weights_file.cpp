#include "io/src/write/weights_file.h"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/mesh/mesh.h"
#include "engine/src/table/source/raw_layer.h"
#include "io/src/read/mesh/netcdf.h"
#include "io/src/write/staging.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

enum class Layout : std::uint8_t { kEsmf, kScrip };

Layout layout_of(const Output& output) {
  Layout layout = Layout::kEsmf;
  for (const std::string& option : output.creation_options) {
    if (!is_one_of(lower_case(option), {"convention=esmf", "convention=scrip"}))
      throw UsageError(
          fmt::format("--lco {}: weights take only CONVENTION=ESMF or CONVENTION=SCRIP", option));
    layout = lower_case(option).ends_with("scrip") ? Layout::kScrip : Layout::kEsmf;
  }
  return layout;
}

// A file whose variables are all declared, and then written a block at a time.
class NetcdfWriter {
 public:
  struct Dimension {
    std::string name;
    std::size_t size;
  };

  explicit NetcdfWriter(const Output& output) : output_(output) {}
  NetcdfWriter(const NetcdfWriter&) = delete;
  NetcdfWriter& operator=(const NetcdfWriter&) = delete;
  ~NetcdfWriter() {
    if (id_ >= 0) nc_abort(id_);
  }

  // Its values are value_at(row, column), for rising rows. They are int or double.
  template <class ValueAt>
  void add(std::string name, std::vector<Dimension> dimensions, const char* units, ValueAt value_at) {
    using Value = std::invoke_result_t<ValueAt&, std::size_t, std::size_t>;
    const std::size_t rows = dimensions.front().size;
    const std::size_t columns = dimensions.size() > 1 ? dimensions.back().size : 1;
    largest_bytes_ = std::max(largest_bytes_, rows * columns * sizeof(Value));
    const auto write = [rows, columns, value_at = std::move(value_at), this](int id) mutable {
      constexpr std::size_t kRows = 16384;
      std::vector<Value> block(kRows * columns);
      for (std::size_t first = 0; first < rows; first += kRows) {
        const std::array<std::size_t, 2> start{first, 0};
        const std::array<std::size_t, 2> count{std::min(kRows, rows - first), columns};
        for (std::size_t row = 0; row < count[0]; ++row) {
          for (std::size_t column = 0; column < columns; ++column)
            block[row * columns + column] = value_at(first + row, column);
        }
        check(nc_put_vara(id_, id, start.data(), count.data(), block.data()));
      }
    };
    variables_.push_back({std::move(name), std::move(dimensions),
                          std::is_same_v<Value, int> ? NC_INT : NC_DOUBLE, units, write});
  }

  void write(const std::filesystem::path& file,
             const std::vector<std::pair<const char*, std::string>>& attributes) {
    constexpr std::size_t kMostClassicBytes =
        4'000'000'000;  // Past that, a variable needs a format that fewer tools read.
    std::size_t buffer_bytes = 1 << 16;
    // An absolute path without doubled slashes cannot be taken for a URL.
    check(nc__create(file.lexically_normal().c_str(),
                     NC_CLOBBER | (largest_bytes_ > kMostClassicBytes ? NC_64BIT_DATA : NC_64BIT_OFFSET), 0,
                     &buffer_bytes, &id_));
    check(nc_set_fill(id_, NC_NOFILL, nullptr));
    for (const auto& [name, text] : attributes)
      check(nc_put_att_text(id_, NC_GLOBAL, name, text.size(), text.data()));
    for (const Declared& variable : variables_) declare(variable);
    check(nc_enddef(id_));
    for (std::size_t id = 0; id < variables_.size(); ++id) variables_[id].write(static_cast<int>(id));
    check(nc_sync(id_));
    check(nc_close(std::exchange(id_, -1)));
  }

 private:
  struct Declared {
    std::string name;
    std::vector<Dimension> dimensions;
    nc_type type;
    std::string units;
    std::function<void(int id)> write;
  };

  void check(int status) const {
    if (status != NC_NOERR) fail_to_write(output_, nc_strerror(status));
  }

  void declare(const Declared& variable) const {
    std::vector<int> dimensions;
    for (const auto& [name, size] : variable.dimensions) {
      int& id = dimensions.emplace_back();
      if (nc_inq_dimid(id_, name.c_str(), &id) != NC_NOERR) check(nc_def_dim(id_, name.c_str(), size, &id));
    }
    int id = 0;
    check(nc_def_var(id_, variable.name.c_str(), variable.type, static_cast<int>(dimensions.size()),
                     dimensions.data(), &id));
    if (!variable.units.empty())
      check(nc_put_att_text(id_, id, "units", variable.units.size(), variable.units.data()));
  }

  const Output& output_;
  std::vector<Declared> variables_;
  std::size_t largest_bytes_ = 0;
  int id_ = -1;
};

// In steradians, for each cell. One that the layer lacks may have 0.
Column<double> cell_areas(Engine& engine, const Layer& layer) {
  const Mesh& mesh = *layer.mesh;
  const Sphere unit_sphere{.radius_m = 1};
  if (mesh.grid()) return area(engine, *mesh.grid(), unit_sphere).area_m2;
  Column<double> own = area(engine, layer.polygons(), unit_sphere).area_m2;
  if (own.size() == mesh.size()) return own;
  Column<double> all = make_column(mesh.size(), 0.0);
  for (std::size_t feature = 0; feature < own.size(); ++feature) all[layer.fids[feature]] = own[feature];
  return all;
}

void add_mesh(NetcdfWriter& file, Layout layout, bool is_source, const Mesh& mesh,
              const Column<double>& areas, std::span<const double> covered) {
  const std::string prefix = is_source ? "src_grid_" : "dst_grid_";
  const auto name = [&](const char* in_esmf, const char* in_scrip) {
    return layout == Layout::kEsmf ? in_esmf + std::string(is_source ? "_a" : "_b") : prefix + in_scrip;
  };
  const NetcdfWriter::Dimension cells{name("n", "size"), mesh.size()};
  const NetcdfWriter::Dimension corners{name("nv", "corners"), mesh.most_corners};
  const char* const angles = layout == Layout::kEsmf ? "degrees" : "radians";
  const double scale = layout == Layout::kEsmf ? 1 : kRadiansPerDegree;
  file.add(prefix + "dims", {{prefix + "rank", mesh.shape.size()}}, "", [&](std::size_t i, std::size_t) {
    return static_cast<int>(mesh.shape.rbegin()[static_cast<std::ptrdiff_t>(i)]);
  });
  for (const auto axis : {&LonLat::lat, &LonLat::lon}) {
    const bool is_lat = axis == &LonLat::lat;
    file.add(is_lat ? name("yc", "center_lat") : name("xc", "center_lon"), {cells}, angles,
             [=, &mesh](std::size_t cell, std::size_t) { return scale * mesh.centre(cell).*axis; });
    file.add(is_lat ? name("yv", "corner_lat") : name("xv", "corner_lon"), {cells, corners}, angles,
             [=, &mesh](std::size_t cell, std::size_t nth) { return scale * mesh.corner(cell, nth).*axis; });
  }
  file.add(name("mask", "imask"), {cells}, "unitless",
           [&](std::size_t cell, std::size_t) { return mesh.is_masked(cell) ? 0 : 1; });
  file.add(name("area", "area"), {cells}, "square radians",
           [=](std::size_t cell, std::size_t) { return areas[cell]; });
  file.add(name("frac", "frac"), {cells}, "unitless",
           [=](std::size_t cell, std::size_t) { return covered[cell]; });
}

// Cells count from 1 here.
void add_matrix(NetcdfWriter& file, Layout layout, const Weights& weights) {
  const bool is_esmf = layout == Layout::kEsmf;
  const NetcdfWriter::Dimension links{is_esmf ? "n_s" : "num_links", weights.values.size()};
  file.add(is_esmf ? "col" : "src_address", {links}, "",
           [&](std::size_t i, std::size_t) { return weights.sources[i] + 1; });
  file.add(is_esmf ? "row" : "dst_address", {links}, "", [&, target = 0](std::size_t i, std::size_t) mutable {
    while (std::cmp_less_equal(weights.row_starts[target], i)) ++target;
    return target;
  });
  std::vector dimensions{links};
  if (!is_esmf) dimensions.push_back({"num_wgts", 1});
  file.add(is_esmf ? "S" : "remap_matrix", dimensions, "",
           [&](std::size_t i, std::size_t) { return weights.values[i]; });
}

const char* grid_type(const Mesh& mesh) {
  return mesh.shape.size() == 1 ? "unstructured" : mesh.has_rings() ? "curvilinear" : "lonlat";
}

}  // namespace

bool is_netcdf(const Output& output) {
  return output.format.empty() ? is_one_of(extension_of(output.path), {"nc", "nc4"})
                               : lower_case(output.format) == "netcdf";
}

void check_weights_target(const Output& output, std::span<const std::string> input_paths) {
  layout_of(output);
  check_target(output, input_paths);
}

void require_mesh(const Layer& layer) {
  if (layer.mesh != nullptr) return;
  throw UsageError(fmt::format(
      "a file of weights is for two meshes, and {} is not one. Write a table, such as -o FILE.csv: its "
      "column b_share has the weights",
      layer.name));
}

std::size_t write_weights(Engine& engine, std::vector<WeightRows> rows, const Layer& source,
                          const Layer& target, std::optional<Normalization> normalization,
                          const Output& output) {
  const Layout layout = layout_of(output);
  const Normalization chosen = normalization.value_or(
      layout == Layout::kEsmf ? Normalization::kDestinationArea : Normalization::kCoveredArea);
  const Weights weights(std::move(rows), source.mesh->size(), target.mesh->size(), chosen);
  const Column<double> source_areas = cell_areas(engine, source);
  const Column<double> target_areas = cell_areas(engine, target);
  Staging staging(output);
  {
    const std::unique_lock lock = lock_netcdf();
    NetcdfWriter file(output);
    add_mesh(file, layout, true, *source.mesh, source_areas, weights.source_covered);
    add_mesh(file, layout, false, *target.mesh, target_areas, weights.target_covered);
    add_matrix(file, layout, weights);
    file.write(staging.file(),
               {{"title", "geoarc regridding weights"},
                {"normalization", chosen == Normalization::kCoveredArea ? "fracarea" : "destarea"},
                {"map_method", "Conservative remapping"},
                {"conventions", layout == Layout::kEsmf ? "NCAR-CSM" : "SCRIP"},
                {"source_grid", grid_type(*source.mesh)},
                {"dest_grid", grid_type(*target.mesh)},
                {"weight_generator", std::string("geoarc ") + version()}});
  }
  staging.commit();
  return weights.values.size();
}

}  // namespace geoarc::io
