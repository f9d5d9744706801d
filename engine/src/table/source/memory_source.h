// Inputs that another library holds in memory, such as a data frame or an Arrow table.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "engine/src/table/mesh/read_mesh.h"
#include "geoarc/index.h"

namespace geoarc::io {

// A source as it was read with some options, and on one datum.
struct SourceLayer {
  Layer layer;  // Its fids are the rows' positions.
  std::optional<Index> index{};
  ReadOptions options{};
  RawLayer outline{};  // Without features, and before it was moved to the datum.
};

struct MemorySource {
  std::string crs{};                // As PROJ takes it, or "".
  std::optional<AngleUnit> unit{};  // In place of the options' unit for tables.
  bool declares_arcs = false;

  // Each row's vertices, offsets, roles and any Z, which are not changed. A row may have no parts. Without
  // this, columns such as lon and lat hold the geometry.
  std::function<Layer(bool with_z)> geometry{};
  bool has_lone_points = false;  // Each row is one point.

  std::vector<std::string> column_names{};
  std::function<Field(std::size_t column)> column{};
  bool keeps_own_columns = false;  // The caller will put results beside them, so a verb need not copy them.

  SelectRows select{};

  // In place of the geometry and the columns: a mesh's variables, or the name of a grid.
  std::optional<Dataset> mesh{};
  std::string grid{};

  // One that serves many calls keeps its layers. A call holds the mutex for as long as it may use their
  // indexes.
  bool is_kept = false;
  std::vector<std::shared_ptr<SourceLayer>> kept{};
  std::mutex mutex{};
};

// Large layers of lines and points can leave it to the engine to find bad coordinates, which saves a pass.
enum class Checks : std::uint8_t { kAll, kWhereCheap };

RawLayer read_memory(const ReadJob& job, const MemorySource& source, Checks checks);

// As read_layers() does for files. `jobs` has one for each source.
std::vector<std::shared_ptr<SourceLayer>> read_sources(std::span<MemorySource* const> sources,
                                                       std::span<const ReadJob> jobs,
                                                       std::optional<double> radius_m, Checks checks);

}  // namespace geoarc::io
