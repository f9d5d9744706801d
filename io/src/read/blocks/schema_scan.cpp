#include "io/src/read/blocks/schema_scan.h"

#include <algorithm>
#include <mutex>

#include "engine/src/table/bytes.h"
#include "engine/src/table/columns/cell_types.h"
#include "engine/src/table/equal_span.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/tasks.h"
#include "io/src/read/formats.h"

namespace geoarc::io {

namespace {

// What a block holds.
struct BlockCount {
  RawLayer raw;  // Without features.
  LayerSize size;

  auto members() { return std::tie(raw, size); }
};

// Fixes are kept, since the member that counts them also deals them out.
std::string count_block(const ReadJob& job, std::optional<RawLayer>& kept) {
  RawLayer raw = read_file(job);
  const bool has_fixes = raw.track_source == TrackSource::kColumn;
  if (!has_fixes && raw.track_source != TrackSource::kNone) job.fail("has tracks without ids.");
  BlockCount count{select_features(raw, {}), size_of(raw.layer)};
  count.raw.track_names.clear();
  for (ConditionUse& use : count.raw.conditions) use.is_applied |= use.compared.has_value();
  count.raw.exceeds_lonlat = !job.options.crs.empty() && !fits_lonlat(raw, job.threads);
  count.raw.layer.variety = variety_of(raw.layer);
  // The message for a refused row has its number, which is not known yet.
  if (has_fixes && raw.skipped.empty()) kept = std::move(raw);
  return to_bytes(count);
}

// One for each block, or none if one failed.
std::vector<BlockCount> count_blocks(CutInput& input, const ReadContext& context, const Team& team) {
  const FeatureRange blocks = own_blocks(input, team);
  const auto first = static_cast<std::size_t>(blocks.first);
  std::vector<std::string> own(static_cast<std::size_t>(blocks.end) - first);
  input.kept.assign(input.blocks.size(), std::nullopt);
  std::string bytes;
  std::mutex telling;
  try {
    run_tasks(own.size(), context.threads, [&](std::size_t index) {
      const FileBlock& block = input.blocks[first + index];
      ReadJob job = job_for_blocks(input.outline.jobs[block.file], block, block);
      job.threads = 1;
      own[index] = count_block(job, input.kept[first + index]);
      const std::scoped_lock lock(telling);
      if (context.progress) context.progress(0);
    });
    for (const std::string& more : own) bytes += more;
  } catch (const InputError&) {
    bytes.clear();  // Reading the whole input either succeeds or says why not.
  }
  std::vector<BlockCount> counts;
  for (const std::string& theirs : team.exchange(bytes)) {
    for (ByteReader reader(theirs); !reader.rest().empty();) unpack(reader, counts.emplace_back());
  }
  if (counts.size() != input.blocks.size()) counts.clear();
  return counts;
}

bool tells_kind(const BlockCount& count) { return io::tells_kind(count.raw.layer, count.size.features); }

void join_types(std::vector<ColumnType>& types, const std::vector<ColumnType>& more) {
  for (std::size_t index = 0; index < std::min(types.size(), more.size()); ++index)
    types[index] = join_types(types[index], more[index]);
}

// The raw layer of a whole file, without features. This also tells a table's blocks where they start.
RawLayer outline_file(std::span<BlockCount> counts, std::span<FileBlock> blocks, bool is_table) {
  const auto telling = std::ranges::find_if(counts, tells_kind);
  BlockCount file = telling == counts.end() ? counts.front() : *telling;
  RawLayer& raw = file.raw;
  raw.layer.omitted = {};
  raw.orders = {};
  std::int64_t rows = 0;
  std::size_t lines = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const RawLayer& more = counts[index].raw;
    blocks[index].rows_before = std::exchange(rows, rows + more.end_fid - more.first_fid);
    blocks[index].lines_before = std::exchange(lines, lines + more.line_ends);
    blocks[index].bytes = std::max(blocks[index].bytes,
                                   static_cast<std::int64_t>(counts[index].size.vertices * sizeof(LonLat)));
    join_types(raw.cell_types, more.cell_types);
    raw.orders |= more.orders;
    for (const Clause clause : kClauses) {
      auto& types = raw.conditions[clause].compared;
      const auto& more_types = more.conditions[clause].compared;
      if (types && more_types) join_types(*types, *more_types);
    }
    raw.end_fid = std::max(raw.end_fid, more.end_fid);
    raw.exceeds_lonlat |= more.exceeds_lonlat;
    raw.layer.has_z |= more.layer.has_z;
    raw.layer.has_m |= more.layer.has_m;
    raw.layer.omitted.invalid += more.layer.omitted.invalid;
  }
  if (is_table) std::tie(raw.first_fid, raw.end_fid) = std::pair(1, rows + 1);
  return std::move(raw);
}

std::vector<BlockCount> count_files(CutInput& input, const ReadContext& context, const Team& team) {
  std::vector<BlockCount> counts = count_blocks(input, context, team);
  Outline& outline = input.outline;
  outline.raws.clear();
  for (std::size_t file = 0; file < outline.jobs.size() && !counts.empty(); ++file) {
    const std::span<FileBlock> blocks = equal_span(input.blocks, file, &FileBlock::file);
    outline.raws.push_back(
        outline_file({counts.begin() + (blocks.data() - input.blocks.data()), blocks.size()}, blocks,
                     outline.jobs[file].table.has_value()));
  }
  return counts;
}

// A condition goes by the types of a table's whole columns, and filters all the files of a list or none.
// Returns whether that changes what is selected.
bool settle_condition(Outline& outline, Clause clause) {
  const bool is_filtered = std::ranges::any_of(
      outline.raws, [&](const RawLayer& raw) { return raw.conditions[clause].is_applied; });
  bool changes = false;
  for (std::size_t file = 0; file < outline.raws.size() && is_filtered; ++file) {
    ReadJob& job = outline.jobs[file];
    const ConditionUse& use = outline.raws[file].conditions[clause];
    if (job.table) job.table->compared[clause] = use.compared.value_or(std::vector<ColumnType>());
    if (!use.is_applied) job.lacked_columns[clause] = LackedColumns::kAllAreNull;
    changes = changes || job.table || !use.is_applied;
  }
  return changes;
}

// The complaint about a file's first refused row tells how many it has.
void keep_first_refusal(CutInput& input, const std::vector<BlockCount>& counts) {
  const auto faulty = std::ranges::find_if(
      counts, [](const BlockCount& count) { return count.raw.layer.omitted.invalid > 0; });
  if (faulty == counts.end()) return;
  const FileBlock& block = input.blocks[static_cast<std::size_t>(faulty - counts.begin())];
  input.outline.raws[block.file].skipped =
      read_file(job_for_blocks(input.outline.jobs[block.file], block, block)).skipped;
}

bool settle_kind(CutInput& input, const std::vector<BlockCount>& counts) {
  const auto model =
      std::ranges::find_if(counts, [](const BlockCount& count) { return count.size.features > 0; });
  if (model == counts.end()) return false;
  Variety& all = input.variety;
  for (const BlockCount& count : counts) {
    const Layer& layer = count.raw.layer;
    if (tells_kind(count) && (layer.kind != model->raw.layer.kind || layer.unit != model->raw.layer.unit))
      return false;
    if (count.size.features > 0 && count.raw.track_source != model->raw.track_source) return false;
    all |= layer.variety;
  }
  const int kinds = int{all.rings} + int{all.lines} + int{all.lone_vertices} + int{all.multipoints};
  input.kind = all.rings && kinds == 1 ? GeometryKind::kPolygons : model->raw.layer.kind;
  const ReadOptions& options = input.outline.jobs.front().options;
  // Coordinates are checked later, which may drop the last feature of a kind.
  if (options.finds_variety && options.skip_invalid && kinds > 1) return false;
  if (options.wanted == Wanted::kPolygons) return input.kind == GeometryKind::kPolygons;
  input.has_tracks = model->raw.track_source == TrackSource::kColumn;
  for (RawLayer& raw : input.outline.raws) {
    raw.track_source = model->raw.track_source;
    if (input.has_tracks) raw.layer.kind = GeometryKind::kPoints;
  }
  return input.has_tracks || options.wanted != Wanted::kLines || input.kind != GeometryKind::kPoints;
}

}  // namespace

FeatureRange own_blocks(const CutInput& input, const Team& team) {
  const std::int64_t count = std::ssize(input.blocks);
  return {count * team.member / team.size, count * (team.member + 1) / team.size};
}

std::optional<RawLayer> take_kept(CutInput& input, std::size_t block) {
  std::optional<RawLayer> raw = std::exchange(input.kept[block], std::nullopt);
  if (raw && input.outline.jobs[input.blocks[block].file].table) {
    const std::int64_t shift = input.blocks[block].rows_before + 1 - raw->first_fid;
    for (std::int64_t& fid : raw->layer.fids) fid += shift;
  }
  return raw;
}

bool scan_schema(CutInput& input, const ReadContext& context, const Team& team) {
  std::vector<BlockCount> counts = count_files(input, context, team);
  bool changes = false;
  for (const Clause clause : kClauses) changes = settle_condition(input.outline, clause) || changes;
  if (changes) counts = count_files(input, context, team);
  if (!settle_kind(input, counts)) return false;
  if (input.outline.jobs.front().options.skip_invalid) {
    for (RawLayer& raw : input.outline.raws) raw.layer.omitted = {};
  } else {
    keep_first_refusal(input, counts);
  }
  return true;
}

}  // namespace geoarc::io
