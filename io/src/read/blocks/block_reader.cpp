#include "io/src/read/blocks/block_reader.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/src/table/bytes.h"
#include "engine/src/table/geometry/parallels.h"
#include "engine/src/table/geometry/placement.h"
#include "engine/src/table/source/assembly.h"
#include "engine/src/table/source/orders.h"
#include "engine/src/table/source/track_layer.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "geoarc/engine.h"
#include "io/src/read/formats.h"
#include "io/src/read/shapefile/shapefile.h"

namespace geoarc::io {

namespace {

// What shapefiles hold, if their headers tell all that a schema scan would.
std::optional<GeometryKind> kind_by_headers(const std::vector<ReadJob>& jobs) {
  const ReadOptions& options = jobs.front().options;
  if (!options.crs.empty() || options.finds_variety) return std::nullopt;
  std::optional<std::size_t> shared;
  for (ReadJob job : jobs) {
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

// In a schema scan, each block costs the opening of its file, and each thread holds one.
std::int64_t choose_block_bytes(std::int64_t all_bytes, const Team& team, bool needs_scan) {
  constexpr std::int64_t kMegabyte = 1 << 20;
  if (!needs_scan) return (all_bytes >> 18) + 1;
  const std::int64_t each = all_bytes / team.size;
  return std::clamp(each / 64, std::min(each / 8, 4 * kMegabyte), 16 * kMegabyte) + 1;
}

// Without blocks if cutting would not pay.
CutInput cut_input(const Input& input, int threads, const Team& team) {
  const GdalSession session(input.options.allow_network);
  const std::vector<std::string> paths = list_files(input.name).paths;
  if (std::ranges::any_of(paths, is_remote) || std::ranges::any_of(paths, is_stream)) return {};
  std::int64_t all_bytes = 0;
  for (const std::string& path : paths) all_bytes += static_cast<std::int64_t>(file_size(path).value_or(0));
  // One process gains only memory, for which a schema scan would be dear. It holds all tracks anyway.
  const auto pays = [&](std::size_t least_bytes) {
    return team.size > 1 || (std::cmp_greater(all_bytes, least_bytes) && input.options.tracks.id.empty());
  };
  if (!pays(std::min(std::size_t{512} << 20, memory_cap() / 8))) return {};
  CutInput cut{.outline = {jobs_for(paths, input.options, threads), {}, {}}, .blocks = {}};
  std::vector<ReadJob>& jobs = cut.outline.jobs;
  const std::optional<GeometryKind> kind = kind_by_headers(jobs);
  cut.is_scanned = !kind;
  cut.kind = kind.value_or(cut.kind);
  if (cut.is_scanned && !pays(memory_cap() / 4)) return {};

  for (std::size_t file = 0; file < jobs.size(); ++file)
    cut_file(jobs[file], file, choose_block_bytes(all_bytes, team, cut.is_scanned), cut.blocks);
  // One member would be left with such a file. Where all hold the input, they can share out its features.
  const auto is_too_large = [&](const FileBlock& block) {
    return !block.range && block.bytes / 2 > all_bytes / team.size;
  };
  if (cut.blocks.size() < 2 || std::ranges::any_of(cut.blocks, is_too_large)) return {};
  if (cut.is_scanned) return cut;

  cut.outline.raws.resize(jobs.size());
  run_tasks(jobs.size(), threads, [&](std::size_t file) {
    jobs[file].range.emplace();
    cut.outline.raws[file] = read_file(jobs[file]);
  });
  return cut;
}

// Members that see other files than the rest must not be left waiting for them.
bool all_agree(const CutInput& cut, const Team& team) {
  const std::string own = to_bytes(std::tuple(cut.blocks.size(), cut.outline.jobs.size(), cut.is_scanned));
  return std::ranges::count(team.exchange(own), own) == team.size;
}

// A transformation turns radians into degrees, which an outline would not show.
bool may_mix_units(const Outline& outline) {
  return std::ranges::any_of(outline.raws,
                             [](const RawLayer& raw) { return raw.layer.unit == AngleUnit::kRadians; }) &&
         std::ranges::any_of(outline.raws, [](const RawLayer& raw) {
           return raw.crs || raw.layer.unit != AngleUnit::kRadians;
         });
}

}  // namespace

std::unique_ptr<BlockReader> BlockReader::open(std::span<const Input> inputs, const ReadContext& context,
                                               std::vector<Layer>& layers, const Team& team) {
  ReadContext own = context;
  if (own.threads <= 0) own.threads = available_threads();
  CutInput cut;
  try {
    cut = cut_input(inputs.front(), own.threads, team);
  } catch (const InputError&) {
    cut = {};  // Reading the whole input either succeeds or says why not.
  }
  if (!all_agree(cut, team) || cut.blocks.empty() || (cut.is_scanned && !scan_schema(cut, own, team)))
    return nullptr;
  // A polygon's edges along parallels take in the vertices of its whole layer.
  if (cut.has_rings() && inputs.front().options.edges == Edges::kAuto) return nullptr;
  layers = read_inputs(inputs, own, &cut.outline);
  if (cut.has_tracks && may_mix_units(cut.outline)) return nullptr;

  Layer& first = layers.front();
  ReadJob whole = jobs_for({&first.name, 1}, inputs.front().options, own.threads).front();
  auto reader = std::make_unique<BlockReader>(std::move(whole), first.from_file_list, std::move(cut));
  if (reader->input_.has_tracks && !reader->share_tracks(team)) return nullptr;
  first = reader->read({});
  if (layers.size() > 1 && layers[1].parallel_edges) reader->add_to_parallels_of(layers[1], team);
  return reader;
}

BlockReader::BlockReader(ReadJob whole, bool from_file_list, CutInput input)
    : whole_(std::move(whole)), from_file_list_(from_file_list), input_(std::move(input)) {
  for (const FileBlock& block : input_.blocks) bytes_before_.push_back(bytes_before_.back() + block.bytes);
}

FeatureRange BlockReader::first_of(const FeatureRange& blocks) const {
  // Enough for a batch of the engine to hide its fixed costs.
  const auto bytes = static_cast<std::int64_t>(std::min(std::size_t{256} << 20, memory_cap() / 16));
  const auto begin = bytes_before_.begin();
  return {
      blocks.first,
      std::lower_bound(begin + blocks.first + 1, begin + blocks.end, begin[blocks.first] + bytes) - begin};
}

void BlockReader::Finding::take_from(RawLayer& raw) {
  size = size_of(raw.layer);
  omitted = std::exchange(raw.layer.omitted, {});
  diagnostics = std::exchange(raw.diagnostics, {});
  skipped = std::exchange(raw.skipped, {});
}

// `scanned` is what the blocks hold, if the schema scan has kept that.
RawLayer BlockReader::read_in_file(Finding& found, int threads, std::optional<RawLayer> scanned) const {
  const FileBlock& first = input_.blocks[found.first_block];
  ReadJob job = job_for_blocks(input_.outline.jobs[first.file], first, input_.blocks[found.end_block - 1]);
  job.threads = threads;
  const RawLayer& empty = input_.outline.raws[first.file];
  // The CRS is known already, so the plain reader needs nothing of GDAL.
  if (!input_.is_scanned) scanned = read_plain_shapefile(job);
  RawLayer raw = scanned ? *std::move(scanned) : read_file(job);
  raw.crs = empty.crs;
  raw.layer.sources = empty.layer.sources;
  raw.cell_types = empty.cell_types;
  raw.orders = empty.orders;
  apply_orders(raw);
  check_refusals(job, raw);
  place_on_datum(job, input_.outline.datum, raw);
  found.take_from(raw);
  if (raw.layer.fids.empty()) return empty;
  raw.first_fid = empty.first_fid;
  raw.end_fid = empty.end_fid;
  raw.layer.has_z = empty.layer.has_z;
  raw.layer.has_m = empty.layer.has_m;
  return raw;
}

Layer BlockReader::read(const FeatureRange& blocks, std::vector<Finding>& findings) {
  if (tracks_) {
    const Column<std::int64_t>& fids = tracks_->raw.layer.fids;
    const auto start_of = [&](std::int64_t block) {
      return std::ranges::lower_bound(fids, tracks_->first_fids[block]) - fids.begin();
    };
    std::vector<std::size_t> features(start_of(blocks.end) - start_of(blocks.first));
    std::iota(features.begin(), features.end(), start_of(blocks.first));
    return select_features(tracks_->raw, features).layer;
  }
  std::vector<Finding> found;
  for (auto block = static_cast<std::size_t>(blocks.first); std::cmp_less(block, blocks.end); ++block) {
    if (found.empty() || input_.blocks[block].file != input_.blocks[block - 1].file)
      found.emplace_back().first_block = block;
    found.back().end_block = block + 1;
  }
  // The other files take part without features, which gives the fids and the columns of the whole.
  std::vector<RawLayer> raws = input_.outline.raws;
  run_tasks(found.size(), whole_.threads, [&](std::size_t index) {
    const int threads = (whole_.threads - 1) / static_cast<int>(found.size()) + 1;
    raws[input_.blocks[found[index].first_block].file] = read_in_file(found[index], threads);
  });
  findings.insert(findings.end(), found.begin(), found.end());
  Layer layer = join(std::move(raws)).layer;
  layer.notices.clear();
  find_polygons(layer);
  layer.kind = input_.kind;
  return layer;
}

RawLayer BlockReader::join(std::vector<RawLayer> raws) const {
  RawLayer raw = join_files(whole_, std::move(raws), input_.outline.datum);
  raw.layer.kind = input_.kind;
  raw.layer.from_file_list = from_file_list_;
  raw.layer.variety = whole_.options.finds_variety ? input_.variety : Variety();
  return raw;
}

// False if reading the whole input would refuse it.
bool BlockReader::share_tracks(const Team& team) {
  const FeatureRange blocks = own_blocks(input_, team);
  findings_.resize(blocks.end - blocks.first);
  std::vector<RawLayer> of_blocks(findings_.size());
  run_tasks(findings_.size(), whole_.threads, [&](std::size_t index) {
    const std::size_t block = blocks.first + index;
    findings_[index] = {block, block + 1};
    of_blocks[index] = read_in_file(findings_[index], 1, take_kept(input_, block));
    of_blocks[index].layer.sources.clear();
    findings_[index].size = {};
  });
  // Each file's outline goes before its blocks, to give the columns and to tell where it starts.
  std::vector<RawLayer> raws;
  for (std::size_t file = 0, index = 0; file < input_.outline.raws.size(); ++file) {
    raws.push_back(input_.outline.raws[file]);
    while (index < of_blocks.size() && input_.blocks[blocks.first + index].file == file)
      raws.push_back(std::move(of_blocks[index++]));
  }
  RawLayer fixes = join_files(whole_, std::move(raws), input_.outline.datum);
  fixes.layer.notices.clear();
  tracks_ = exchange_tracks(whole_, std::move(fixes), input_.outline.datum, team);
  if (!tracks_) return false;
  tracks_->raw.layer.from_file_list = from_file_list_;
  findings_.emplace_back().take_from(tracks_->raw);
  bytes_before_ = tracks_->bytes_before;
  return true;
}

// That needs this input's vertices before any block is worked on, so it costs a pass.
void BlockReader::add_to_parallels_of(Layer& other, const Team& team) {
  std::string own;
  if (tracks_) pack(own, vertices_near_parallels(other, tracks_->raw.layer, whole_.threads));
  for (FeatureRange rest = own_blocks(input_, team); !tracks_ && rest.first < rest.end;
       rest.first = first_of(rest).end) {
    std::vector<Finding> ignored;
    pack(own, vertices_near_parallels(other, read(first_of(rest), ignored), whole_.threads));
  }
  BigVector<LonLat> all;
  for (const std::string& theirs : team.exchange(own)) {
    for (ByteReader bytes(theirs); !bytes.rest().empty();)
      std::ranges::copy(bytes.next<BigVector<LonLat>>(), std::back_inserter(all));
  }
  add_to_parallels(std::move(all), other);
}

std::string BlockReader::findings_to_bytes() const { return to_bytes(findings_); }

void BlockReader::merge_findings(std::string_view bytes) {
  std::ranges::move(from_bytes<std::vector<Finding>>(bytes), std::back_inserter(findings_));
}

Layer BlockReader::outline() const {
  std::vector<Finding> findings = findings_;
  std::ranges::sort(findings, {}, &Finding::first_block);
  std::vector<RawLayer> raws = input_.outline.raws;
  for (const Finding& found : findings) {
    RawLayer& raw = raws[input_.blocks[found.first_block].file];
    raw.layer.omitted += found.omitted;
    raw.diagnostics.insert(raw.diagnostics.end(), found.diagnostics.begin(), found.diagnostics.end());
    raw.skipped.insert(raw.skipped.end(), found.skipped.begin(), found.skipped.end());
  }
  RawLayer raw = join(std::move(raws));
  check_some_are_valid(raw, size().features);
  if (tracks_) join_tracks(whole_, raw);
  note_omissions(raw);
  return std::move(raw.layer);
}

LayerSize BlockReader::size() const {
  LayerSize all;
  for (const Finding& found : findings_)
    all = {all.features + found.size.features, all.vertices + found.size.vertices};
  return all;
}

}  // namespace geoarc::io
