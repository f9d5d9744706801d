#include "read/census.h"

#include <algorithm>
#include <mutex>

#include "read/equal_span.h"
#include "read/fields.h"
#include "read/formats.h"
#include "read/screen.h"
#include "read/tasks.h"
#include "read/transfer.h"

namespace geoarc::io {

// What a block holds.
struct BlockCount {
  Piece piece;  // Once sent, it has only the members below.
  std::vector<ColumnType> field_types;
  std::vector<std::string> named, unnamed;  // The keys of has_named, by their value.
  LayerSize size;
};

// Found by argument, so they cannot be in an unnamed namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static auto members(Crs& crs) {
  return std::tie(crs.name, crs.wkt, crs.axes, crs.lonlat_degrees, crs.metres_per_unit, crs.datum_name,
                  crs.datum_wkt, crs.radius_m);
}
static auto members(Source& source) { return std::tie(source.path, source.layer); }
static auto members(Field& field) { return std::tie(field.name); }
static auto members(VertexValues& column) { return std::tie(column.name); }
static auto members(BlockCount& count) {
  Piece& piece = count.piece;
  Layer& layer = piece.layer;
  return std::tie(count.field_types, count.named, count.unnamed, count.size, piece.crs, piece.first_fid,
                  piece.end_fid, piece.column_names, piece.is_filtered, piece.lacked_in_where,
                  piece.line_ends, piece.compared, piece.exceeds_lonlat, piece.track_source, layer.name,
                  layer.kind, layer.unit, layer.has_times, layer.has_z, layer.has_m, layer.variety,
                  layer.fields, layer.values, layer.sources, layer.omitted, layer.notices);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

// Fixes are kept, since the member that counts them also deals them out.
std::string count_block(const FileJob& job, std::optional<Piece>& kept) {
  BlockCount count{read_file(job), {}, {}, {}, {}};
  Piece& piece = count.piece;
  const bool has_fixes = piece.track_source == TrackSource::kColumn;
  if (!has_fixes && piece.track_source != TrackSource::kNone) job.fail("has tracks without ids.");
  count.size = size_of(piece.layer);
  for (const Field& field : piece.layer.fields) count.field_types.push_back(type_of(field));
  for (const auto& [option, found] : piece.has_named) (found ? count.named : count.unnamed).push_back(option);
  piece.is_filtered |= piece.compared.has_value();
  piece.exceeds_lonlat = !job.options.crs.empty() && !fits_lonlat(piece, job.threads);
  piece.layer.variety = variety_of(piece.layer);
  std::string bytes;
  pack(bytes, count);
  // The message for a refused row has its number, which is not known yet.
  if (has_fixes && piece.skipped.empty()) kept = std::move(piece);
  return bytes;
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
      FileJob job = job_for_blocks(input.outline.jobs[block.file], block, block);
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

bool tells_kind(const BlockCount& count) { return io::tells_kind(count.piece.layer, count.size.features); }

void join_types(std::vector<ColumnType>& types, const std::vector<ColumnType>& more) {
  for (std::size_t index = 0; index < std::min(types.size(), more.size()); ++index)
    types[index] = join_types(types[index], more[index]);
}

// The piece of a whole file, without features. This also tells a table's blocks where they start.
Piece outline_file(std::span<BlockCount> counts, std::span<FileBlock> blocks, bool is_table) {
  const auto telling = std::ranges::find_if(counts, tells_kind);
  BlockCount file = telling == counts.end() ? counts.front() : *telling;
  Piece& piece = file.piece;
  piece.layer.omitted = {};
  std::int64_t rows = 0;
  std::size_t lines = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const Piece& more = counts[index].piece;
    blocks[index].rows_before = std::exchange(rows, rows + more.end_fid - more.first_fid);
    blocks[index].lines_before = std::exchange(lines, lines + more.line_ends);
    blocks[index].bytes = std::max(blocks[index].bytes,
                                   static_cast<std::int64_t>(counts[index].size.vertices * sizeof(LonLat)));
    join_types(file.field_types, counts[index].field_types);
    if (piece.compared && more.compared) join_types(*piece.compared, *more.compared);
    piece.end_fid = std::max(piece.end_fid, more.end_fid);
    piece.exceeds_lonlat |= more.exceeds_lonlat;
    piece.layer.has_z |= more.layer.has_z;
    piece.layer.has_m |= more.layer.has_m;
    piece.layer.omitted.invalid += more.layer.omitted.invalid;
  }
  if (is_table) std::tie(piece.first_fid, piece.end_fid) = std::pair(1, rows + 1);
  for (std::size_t index = 0; index < file.field_types.size(); ++index)
    piece.layer.fields[index].type = file.field_types[index].type;
  for (const std::string& option : file.named) piece.has_named[option] = true;
  for (const std::string& option : file.unnamed) piece.has_named[option] = false;
  piece.layer.part_offsets = make_column<std::int64_t>(1, 0);
  return std::move(piece);
}

std::vector<BlockCount> count_files(CutInput& input, const ReadContext& context, const Team& team) {
  std::vector<BlockCount> counts = count_blocks(input, context, team);
  Outline& outline = input.outline;
  outline.pieces.clear();
  for (std::size_t file = 0; file < outline.jobs.size() && !counts.empty(); ++file) {
    const std::span<FileBlock> blocks = equal_span(input.blocks, file, &FileBlock::file);
    outline.pieces.push_back(
        outline_file({counts.begin() + (blocks.data() - input.blocks.data()), blocks.size()}, blocks,
                     outline.jobs[file].table.has_value()));
  }
  return counts;
}

// --where goes by the types of a table's whole columns, and filters all the files of a list or none.
// Returns whether that changes what is selected.
bool settle_condition(Outline& outline) {
  const bool is_filtered = std::ranges::any_of(outline.pieces, &Piece::is_filtered);
  bool changes = false;
  for (std::size_t file = 0; file < outline.pieces.size() && is_filtered; ++file) {
    FileJob& job = outline.jobs[file];
    const Piece& piece = outline.pieces[file];
    if (job.table) job.table->compared = piece.compared.value_or(std::vector<ColumnType>());
    if (!piece.is_filtered) job.lacked_columns = LackedColumns::kAllAreNull;
    changes = changes || job.table || !piece.is_filtered;
  }
  return changes;
}

// The complaint about a file's first refused row tells how many it has.
void keep_first_refusal(CutInput& input, const std::vector<BlockCount>& counts) {
  const auto faulty = std::ranges::find_if(
      counts, [](const BlockCount& count) { return count.piece.layer.omitted.invalid > 0; });
  if (faulty == counts.end()) return;
  const FileBlock& block = input.blocks[static_cast<std::size_t>(faulty - counts.begin())];
  input.outline.pieces[block.file].skipped =
      read_file(job_for_blocks(input.outline.jobs[block.file], block, block)).skipped;
}

bool settle_kind(CutInput& input, const std::vector<BlockCount>& counts) {
  const auto model =
      std::ranges::find_if(counts, [](const BlockCount& count) { return count.size.features > 0; });
  if (model == counts.end()) return false;
  Variety& all = input.variety;
  for (const BlockCount& count : counts) {
    const Layer& layer = count.piece.layer;
    if (tells_kind(count) && (layer.kind != model->piece.layer.kind || layer.unit != model->piece.layer.unit))
      return false;
    if (count.size.features > 0 && count.piece.track_source != model->piece.track_source) return false;
    all |= layer.variety;
  }
  const int kinds = int{all.rings} + int{all.lines} + int{all.lone_vertices} + int{all.multipoints};
  input.kind = all.rings && kinds == 1 ? GeometryKind::kPolygons : model->piece.layer.kind;
  const ReadOptions& options = input.outline.jobs.front().options;
  // Coordinates are checked later, which may drop the last feature of a kind.
  if (options.keep_points_among_lines && options.skip_invalid && kinds > 1) return false;
  if (options.wanted == Wanted::kPolygons) return input.kind == GeometryKind::kPolygons;
  input.has_tracks = model->piece.track_source == TrackSource::kColumn;
  for (Piece& piece : input.outline.pieces) {
    piece.track_source = model->piece.track_source;
    if (input.has_tracks) piece.layer.kind = GeometryKind::kPoints;
  }
  return input.has_tracks || options.wanted != Wanted::kLines || input.kind != GeometryKind::kPoints;
}

}  // namespace

FeatureRange own_blocks(const CutInput& input, const Team& team) {
  const std::int64_t count = std::ssize(input.blocks);
  return {count * team.member / team.size, count * (team.member + 1) / team.size};
}

std::optional<Piece> take_kept(CutInput& input, std::size_t block) {
  std::optional<Piece> piece = std::exchange(input.kept[block], std::nullopt);
  if (piece && input.outline.jobs[input.blocks[block].file].table) {
    const std::int64_t shift = input.blocks[block].rows_before + 1 - piece->first_fid;
    for (std::int64_t& fid : piece->layer.fids) fid += shift;
  }
  return piece;
}

bool take_census(CutInput& input, const ReadContext& context, const Team& team) {
  std::vector<BlockCount> counts = count_files(input, context, team);
  if (settle_condition(input.outline)) counts = count_files(input, context, team);
  if (!settle_kind(input, counts)) return false;
  if (input.outline.jobs.front().options.skip_invalid) {
    for (Piece& piece : input.outline.pieces) piece.layer.omitted = {};
  } else {
    keep_first_refusal(input, counts);
  }
  return true;
}

}  // namespace geoarc::io
