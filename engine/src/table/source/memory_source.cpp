#include "engine/src/table/source/memory_source.h"

#include <algorithm>

#include "engine/src/table/geometry/parallels.h"
#include "engine/src/table/geometry/placement.h"
#include "engine/src/table/source/assembly.h"
#include "engine/src/table/source/inputs.h"

namespace geoarc::io {
namespace {

// Whether reading with these options would give the same.
bool serves(const SourceLayer& kept, const MemorySource& source, ReadOptions options) {
  const GeometryKind kind = kept.layer.kind;
  bool suits = kind != GeometryKind::kPoints;
  if (options.wanted == Wanted::kPoints) suits = !suits;
  if (options.wanted == Wanted::kPolygons) suits = kind == GeometryKind::kPolygons;
  if (options.wanted == Wanted::kPointsOrLines)
    suits = !suits || (!kept.layer.has_tracks && kept.layer.omitted.other_geometry == 0);
  if (suits && kept.options.wanted == Wanted::kLinesOrPoints) options.wanted = Wanted::kLinesOrPoints;
  if (!source.geometry) options.keep_zm = kept.options.keep_zm;
  if (kept.layer.omitted.without_geometry == 0 && !kept.options.keeps_empty_features)
    options.keeps_empty_features = false;
  options.option_prefix = kept.options.option_prefix;
  options.checks_rings = kept.options.checks_rings;
  if (!kept.options.takes_antipodes) options.takes_antipodes = false;
  // A grid that was read as polygons serves as a grid too.
  if (!kept.layer.mesh || !kept.options.takes_grids) options.takes_grids = kept.options.takes_grids;
  if (!kept.layer.mesh) options.keeps_repeated_cells = kept.options.keeps_repeated_cells;
  options.table_unit = kept.options.table_unit;
  return options == kept.options;
}

// `datum` may be null, for any.
std::shared_ptr<SourceLayer> find_kept(const MemorySource& source, const ReadOptions& options,
                                       const Crs* datum) {
  const auto found = std::ranges::find_if(source.kept, [&](const std::shared_ptr<SourceLayer>& kept) {
    return (datum == nullptr ||
            (kept->layer.crs_wkt == datum->datum_wkt && kept->layer.radius_m == datum->radius_m)) &&
           serves(*kept, source, options);
  });
  return found == source.kept.end() ? nullptr : *found;
}

// Nothing if a kept layer's outline took part in choosing a datum that it has not been read for.
std::vector<std::shared_ptr<SourceLayer>> read_each(std::span<MemorySource* const> sources,
                                                    std::span<const ReadJob> jobs,
                                                    std::optional<double> radius_m, Checks checks,
                                                    bool uses_outlines) {
  std::vector<InputFile> files;
  std::vector<std::shared_ptr<SourceLayer>> layers;
  std::vector<bool> is_outline;
  for (std::size_t input = 0; input < sources.size(); ++input) {
    const MemorySource& source = *sources[input];
    check_options(jobs[input].options);
    const std::shared_ptr<SourceLayer> kept =
        uses_outlines ? find_kept(source, jobs[input].options, nullptr) : nullptr;
    is_outline.push_back(kept != nullptr);
    files.push_back(
        {input, jobs[input],
         kept ? kept->outline : read_memory(jobs[input], source, source.is_kept ? Checks::kAll : checks)});
    layers.push_back(std::make_shared<SourceLayer>());
    if (!kept && source.is_kept) layers.back()->outline = select_features(files.back().raw, {});
  }
  const Crs datum = settle_inputs(files, radius_m);
  for (auto& [input, job, raw] : files) {
    if (const std::shared_ptr<SourceLayer> kept = find_kept(*sources[input], job.options, &datum)) {
      layers[input] = kept;
      continue;
    }
    if (is_outline[input]) return {};
    place_on_datum(job, datum, raw);
    std::vector<RawLayer> alone;
    alone.push_back(std::move(raw));
    layers[input]->layer = assemble_layer(job, std::move(alone), datum);
    layers[input]->options = job.options;
    if (sources[input]->is_kept) sources[input]->kept.push_back(layers[input]);
  }
  return layers;
}

}  // namespace

std::vector<std::shared_ptr<SourceLayer>> read_sources(std::span<MemorySource* const> sources,
                                                       std::span<const ReadJob> jobs,
                                                       std::optional<double> radius_m, Checks checks) {
  std::vector<std::shared_ptr<SourceLayer>> read = read_each(sources, jobs, radius_m, checks, true);
  if (read.empty()) read = read_each(sources, jobs, radius_m, checks, false);
  std::vector<ReadOptions> options;
  std::vector<const Layer*> layers;
  for (std::size_t input = 0; input < read.size(); ++input) {
    options.push_back(jobs[input].options);
    layers.push_back(&read[input]->layer);
  }
  check_gap_options(options, layers);
  for (std::size_t input = 0; input < read.size() && read.size() > 1; ++input) {
    BigVector<LonLat> vertices =
        vertices_near_parallels(read[input]->layer, read[1 - input]->layer, jobs[input].threads);
    if (vertices.empty()) continue;
    if (sources[input]->is_kept) read[input] = std::make_shared<SourceLayer>(SourceLayer{read[input]->layer});
    add_to_parallels(std::move(vertices), read[input]->layer);
  }
  return read;
}

}  // namespace geoarc::io
