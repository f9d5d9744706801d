#include "geoarc/io/ranges.h"

#include <algorithm>
#include <utility>

#include "geoarc/engine.h"
#include "read/assembly.h"
#include "read/census.h"
#include "read/fields.h"
#include "read/formats.h"
#include "read/placement.h"
#include "read/shapefile.h"
#include "read/shared_tracks.h"
#include "read/tasks.h"
#include "read/transfer.h"
#include "text.h"

namespace geoarc::io {

// What reading some blocks of one file has shown.
struct Finding {
  std::size_t first_block = 0, end_block = 0;
  LayerSize size;
  Omissions omitted;
  std::vector<Remark> remarks;
  std::vector<Refusal> skipped;
};

// Found by argument, so they cannot be in an unnamed namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static auto members(Remark& remark) { return std::tie(remark.topic, remark.text, remark.amount); }
static auto members(Finding& found) {
  return std::tie(found.first_block, found.end_block, found.size, found.omitted, found.remarks,
                  found.skipped);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

// What shapefiles hold, if their headers tell all that a census would.
std::optional<GeometryKind> kind_by_headers(const std::vector<FileJob>& jobs) {
  const ReadOptions& options = jobs.front().options;
  if (!options.crs.empty() || options.keep_points_among_lines) return std::nullopt;
  std::optional<std::size_t> shared;
  for (FileJob job : jobs) {
    if (extension_of(job.path) != "shp" || job.path.starts_with("/vsi") || !find_sidecar(job.path, "shx"))
      return std::nullopt;
    check_shapefile(job, job.path);
    const Buffer<char> header = read_bytes(job, job.path, kShapeHeaderBytes);
    const std::size_t type =
        kept_shape_type(little_endian(header.data() + kShapeTypeOffset), options.keep_zm);
    job.range.emplace();
    // Only GDAL's reading of points refuses rows, which have to be counted.
    if (type != shared.value_or(type) || (type == kPointShape && !read_plain_shapefile(job)))
      return std::nullopt;
    shared = type;
  }
  if (shared == kPointShape && options.wanted != Wanted::kLines) return GeometryKind::kPoints;
  if (options.wanted == Wanted::kPoints) return std::nullopt;
  if (shared == kLineShape && options.wanted != Wanted::kPolygons) return GeometryKind::kLines;
  return shared == kPolygonShape ? std::optional(GeometryKind::kPolygons) : std::nullopt;
}

// In a census, each block costs the opening of its file, and each thread holds one.
std::int64_t choose_block_bytes(std::int64_t all_bytes, const Team& team, bool needs_census) {
  constexpr std::int64_t kMegabyte = 1 << 20;
  if (!needs_census) return (all_bytes >> 18) + 1;
  const std::int64_t each = all_bytes / team.size;
  return std::clamp(each / 64, std::min(each / 8, 4 * kMegabyte), 16 * kMegabyte) + 1;
}

// Without blocks if cutting would not pay.
CutInput cut_input(const Input& input, int threads, const Team& team) {
  const GdalSession session(input.options.allow_network);
  const std::vector<std::string> paths = list_files(input.name).paths;
  if (std::ranges::any_of(paths, is_remote) || std::ranges::any_of(paths, is_stream)) return {};
  CutInput cut{.outline = {jobs_for(paths, input.options, threads), {}, {}}, .blocks = {}};
  std::vector<FileJob>& jobs = cut.outline.jobs;
  const std::optional<GeometryKind> kind = kind_by_headers(jobs);
  cut.has_census = !kind;
  cut.kind = kind.value_or(cut.kind);

  std::int64_t all_bytes = 0;
  for (const std::string& path : paths) all_bytes += static_cast<std::int64_t>(file_size(path).value_or(0));
  for (std::size_t file = 0; file < jobs.size(); ++file)
    cut_file(jobs[file], file, choose_block_bytes(all_bytes, team, cut.has_census), cut.blocks);
  // One member would be left with such a file. Where all hold the input, they can share out its features.
  const auto is_too_large = [&](const FileBlock& block) {
    return !block.range && block.bytes / 2 > all_bytes / team.size;
  };
  if (cut.blocks.size() < 2 || std::ranges::any_of(cut.blocks, is_too_large)) return {};
  if (cut.has_census) return cut;

  cut.outline.pieces.resize(jobs.size());
  run_tasks(jobs.size(), threads, [&](std::size_t file) {
    jobs[file].range.emplace();
    cut.outline.pieces[file] = read_file(jobs[file]);
  });
  return cut;
}

// Members that see other files than the rest must not be left waiting for them.
bool all_agree(const CutInput& cut, const Team& team) {
  const std::string own =
      bytes_of(cut.blocks.size()) + bytes_of(cut.outline.jobs.size()) + bytes_of(cut.has_census);
  return std::ranges::count(team.exchange(own), own) == team.size;
}

// A transformation turns radians into degrees, which an outline would not show.
bool may_mix_units(const Outline& outline) {
  return outline.jobs.front().options.table_unit == AngleUnit::kRadians &&
         std::ranges::any_of(outline.pieces, [](const Piece& piece) {
           return piece.crs || piece.layer.unit != AngleUnit::kRadians;
         });
}

}  // namespace

struct RangeReader::State {
  FileJob whole;
  bool from_file_list;
  CutInput input;
  std::vector<RecordMark> marks{{}};
  std::vector<Finding> findings{};
  std::optional<SharedTracks> tracks{};  // Then the records are its, and otherwise the blocks.

  // The blocks are of one file. `ready` is what they hold, if they have been read.
  Piece read_blocks(Finding& found, int threads, std::optional<Piece> ready = {}) const {
    const FileBlock& first = input.blocks[found.first_block];
    FileJob job = job_for_blocks(input.outline.jobs[first.file], first, input.blocks[found.end_block - 1]);
    job.threads = threads;
    const Piece& empty = input.outline.pieces[first.file];
    // The CRS is known already, so the plain reader needs nothing of GDAL.
    if (!input.has_census) ready = read_plain_shapefile(job);
    Piece piece = ready ? *std::move(ready) : read_file(job);
    piece.crs = empty.crs;
    piece.layer.sources = empty.layer.sources;
    check_attributes(job, piece);
    place_on_datum(job, input.outline.datum, piece);
    found.size = size_of(piece.layer);
    found.omitted = std::exchange(piece.layer.omitted, {});
    found.remarks = std::exchange(piece.remarks, {});
    found.skipped = std::exchange(piece.skipped, {});
    if (piece.layer.fids.empty()) return empty;
    piece.first_fid = empty.first_fid;
    piece.end_fid = empty.end_fid;
    piece.layer.has_z = empty.layer.has_z;
    piece.layer.has_m = empty.layer.has_m;
    for (std::size_t index = 0; index < piece.layer.fields.size(); ++index)
      retype(piece.layer.fields[index], empty.layer.fields.at(index).type);
    return piece;
  }

  // The other files take part without features, which gives the fids and the columns of the whole.
  Layer read(const FeatureRange& records, std::vector<Finding>& all_found) const {
    if (tracks) {
      Layer layer = tracks->read(records);
      all_found.emplace_back().size = size_of(layer);
      return layer;
    }
    std::vector<Finding> found;
    const std::size_t end = std::min(static_cast<std::size_t>(records.end), input.blocks.size());
    for (auto block = static_cast<std::size_t>(records.first); block < end; ++block) {
      if (found.empty() || input.blocks[block].file != input.blocks[block - 1].file)
        found.emplace_back().first_block = block;
      found.back().end_block = block + 1;
    }
    std::vector<Piece> pieces = input.outline.pieces;
    run_tasks(found.size(), whole.threads, [&](std::size_t index) {
      const int threads = (whole.threads - 1) / static_cast<int>(found.size()) + 1;
      pieces[input.blocks[found[index].first_block].file] = read_blocks(found[index], threads);
    });
    all_found.insert(all_found.end(), found.begin(), found.end());
    Layer layer = join(std::move(pieces)).layer;
    layer.notices.clear();
    if (layer.kind == GeometryKind::kPolygons) find_polygons(layer);
    return layer;
  }

  Piece join(std::vector<Piece> pieces) const {
    Piece piece = join_files(whole, std::move(pieces), input.outline.datum);
    piece.layer.kind = input.kind;
    piece.layer.from_file_list = from_file_list;
    piece.layer.variety = whole.options.keep_points_among_lines ? input.variety : Variety();
    return piece;
  }

  // `columns` is the layer of tracks, without any. False if no fix is valid.
  bool share_tracks(Layer columns, const Team& team) {
    const FeatureRange blocks = own_blocks(input, team);
    const Piece all_columns = join(input.outline.pieces);
    findings.resize(static_cast<std::size_t>(blocks.end - blocks.first));
    const auto read_fixes = [&](std::size_t index) {
      const std::size_t block = static_cast<std::size_t>(blocks.first) + index;
      Finding& found = findings[index];
      found.first_block = block;
      found.end_block = block + 1;
      std::vector<Piece> pieces;
      if (input.outline.pieces.size() > 1) pieces.push_back(all_columns);
      pieces.push_back(read_blocks(found, 1, take_kept(input, block)));
      found.size = {};
      FixBlock fixes{input.blocks[block].file, join_files(whole, std::move(pieces), input.outline.datum)};
      fixes.piece.layer.sources = {};
      fixes.piece.layer.notices = {};
      return fixes;
    };
    tracks.emplace(whole, all_columns.layer, std::move(columns), team, findings.size(), read_fixes);
    marks = tracks->marks();
    return marks.size() > 1;
  }
};

std::unique_ptr<RangeReader> RangeReader::open(std::span<const Input> inputs, const ReadContext& context,
                                               std::vector<Layer>& layers, const Team& team) {
  ReadContext own = context;
  if (own.threads <= 0) own.threads = available_threads();
  CutInput cut;
  try {
    cut = cut_input(inputs.front(), own.threads, team);
  } catch (const InputError&) {
    cut = {};  // Reading the whole input either succeeds or says why not.
  }
  if (!all_agree(cut, team) || cut.blocks.empty() || (cut.has_census && !take_census(cut, own, team)))
    return nullptr;
  layers = read_inputs(inputs, own, &cut.outline);
  if (cut.has_tracks && may_mix_units(cut.outline)) return nullptr;

  Layer& first = layers.front();
  auto state = std::make_unique<State>(
      State{{first.name, first.name, inputs.front().options, own.threads, [](double) {}},
            first.from_file_list,
            std::move(cut)});
  if (state->input.has_tracks) {
    if (!state->share_tracks(first, team)) return nullptr;
    first = state->read({}, state->findings);
  } else {
    for (const FileBlock& block : state->input.blocks)
      state->marks.push_back({std::ssize(state->marks), state->marks.back().bytes_before + block.bytes});
    first = state->join(state->input.outline.pieces).layer;
  }
  return std::unique_ptr<RangeReader>(new RangeReader(std::move(state)));
}

RangeReader::RangeReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
RangeReader::~RangeReader() = default;

const std::vector<RecordMark>& RangeReader::marks() const { return state_->marks; }

Layer RangeReader::read(const FeatureRange& records) { return state_->read(records, state_->findings); }

Layer RangeReader::reread(const FeatureRange& records) {
  std::vector<Finding> ignored;
  return state_->read(records, ignored);
}

std::string RangeReader::to_bytes() const {
  std::string bytes;
  for (Finding& found : state_->findings) pack(bytes, found);
  return bytes;
}

void RangeReader::merge(std::string_view bytes) {
  for (ByteReader more(bytes); !more.rest().empty();) unpack(more, state_->findings.emplace_back());
}

Layer RangeReader::outline() const {
  const CutInput& input = state_->input;
  std::vector<Finding> findings = state_->findings;
  std::ranges::sort(findings, {}, &Finding::first_block);
  std::vector<Piece> pieces = input.outline.pieces;
  std::size_t blocks = 0;
  for (const Finding& found : findings) {
    Piece& piece = pieces[input.blocks[found.first_block].file];
    piece.layer.omitted += found.omitted;
    piece.remarks.insert(piece.remarks.end(), found.remarks.begin(), found.remarks.end());
    piece.skipped.insert(piece.skipped.end(), found.skipped.begin(), found.skipped.end());
    blocks += found.end_block - found.first_block;
  }
  Piece piece = state_->join(std::move(pieces));
  if (state_->tracks) {
    state_->tracks->outline(piece);
  } else if (blocks == input.blocks.size()) {
    check_some_are_valid(piece, size().features);
  }
  note_omissions(piece);
  return std::move(piece.layer);
}

LayerSize RangeReader::size() const {
  LayerSize all;
  for (const Finding& found : state_->findings)
    all = {all.features + found.size.features, all.vertices + found.size.vertices,
           all.arcs + found.size.arcs};
  return all;
}

}  // namespace geoarc::io
