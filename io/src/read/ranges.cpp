#include "geoarc/io/ranges.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "geoarc/engine.h"
#include "geoarc/io/bytes.h"
#include "read/assembly.h"
#include "read/crs.h"
#include "read/formats.h"
#include "read/outline.h"
#include "read/placement.h"
#include "read/screen.h"
#include "read/shapefile.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMostMarks = std::size_t{1} << 18;  // Besides one for each file.

bool reads_records_apart(const ReadOptions& options) {
  const TrackOptions& tracks = options.tracks;
  return options.where.empty() && options.crs.empty() && options.values.empty() && !options.skip_invalid &&
         options.edges == Edges::kArc && tracks.id.empty() && tracks.time.empty() && !tracks.single &&
         std::isinf(tracks.max_gap_m) && std::isinf(tracks.max_gap_s);
}

// What every file holds, if all are plain and hold the same.
std::optional<GeometryKind> plain_kind(const Input& input) {
  const GdalSession session(input.options.allow_network);
  std::optional<GeometryKind> kind;
  for (const std::string& path : list_files(input.name).paths) {
    if (is_remote(path) || extension_of(path) != "shp" || !find_sidecar(path, "shx")) return std::nullopt;
    const FileJob job{path, path, {.wanted = input.options.wanted}, 1, [](double) {}, FeatureRange()};
    check_shapefile(job, path);
    const std::optional<Piece> piece = read_plain_shapefile(job);
    if (!piece || piece->layer.kind != kind.value_or(piece->layer.kind)) return std::nullopt;
    kind = piece->layer.kind;
  }
  return kind;
}

std::vector<RecordMark> mark_records(const Outline& outline) {
  std::size_t records = 0;
  for (const Piece& piece : outline.pieces) records += static_cast<std::size_t>(piece.end_fid);
  const auto step = static_cast<std::int64_t>(records / kMostMarks + 1);
  std::vector<RecordMark> marks;
  RecordMark start;
  for (std::size_t file = 0; file < outline.jobs.size(); ++file) {
    const FileJob& job = outline.jobs[file];
    const Buffer<char> index = read_bytes(job, find_sidecar(job.path, "shx").value());
    const std::int64_t count = outline.pieces[file].end_fid;
    for (std::int64_t record = 0; record < count; ++record) {
      if (record % step == 0) marks.push_back({start.record + record, start.bytes_before});
      const char* entry =
          index.data() + kShapeHeaderBytes + static_cast<std::size_t>(record) * kIndexEntryBytes;
      start.bytes_before += static_cast<std::int64_t>(word_count_in_bytes(entry + 4));
    }
    start.record += count;
  }
  marks.push_back(start);
  return marks;
}

// A notice from some records of a file. Of those with a stray, the file has only the one with the furthest.
struct Remark {
  std::size_t file = 0;
  double stray_m = 0;
  std::int64_t first_record = 0;
  std::string text;
};

void add_remarks(std::vector<Remark> remarks, std::vector<Piece>& pieces) {
  std::ranges::stable_sort(remarks, {}, [](const Remark& remark) {
    return std::tuple(remark.stray_m > 0, -remark.stray_m, remark.first_record);
  });
  std::vector<bool> has_stray(pieces.size());
  for (const Remark& remark : remarks) {
    std::vector<std::string>& notices = pieces[remark.file].layer.notices;
    if (has_stray[remark.file] || std::ranges::find(notices, remark.text) != notices.end()) continue;
    notices.push_back(remark.text);
    has_stray[remark.file] = remark.stray_m > 0;
  }
}

struct Counts {
  LayerSize size;
  std::int64_t without_geometry = 0, other_geometry = 0;

  void add(const Counts& more) {
    size = {size.features + more.size.features, size.vertices + more.size.vertices,
            size.arcs + more.size.arcs};
    without_geometry += more.without_geometry;
    other_geometry += more.other_geometry;
  }
};

}  // namespace

struct RangeReader::State {
  FileJob whole;
  GeometryKind kind;
  bool from_file_list;
  Outline outline;
  std::vector<RecordMark> marks;
  Counts counts{};
  std::vector<Remark> remarks{};

  Piece read_part(std::size_t file, const FeatureRange& records) {
    FileJob job = outline.jobs[file];
    job.records = records;
    job.threads = whole.threads;
    const Piece& empty = outline.pieces[file];
    // The CRS is known already, so the plain reader needs nothing of GDAL.
    std::optional<Piece> plain = read_plain_shapefile(job);
    Piece piece = plain ? *std::move(plain) : read_file(job);
    piece.crs = empty.crs;
    piece.layer.sources = empty.layer.sources;
    check_attributes(job, piece);
    const auto keep_notices = [&](double stray_m) {
      for (std::string& text : std::exchange(piece.layer.notices, {}))
        remarks.push_back({file, stray_m, records.first, std::move(text)});
    };
    keep_notices(0);
    place_on_datum(job, outline.datum, piece);
    keep_notices(survey(piece, job.threads).along_parallels.distance_m);
    const Omissions omitted = std::exchange(piece.layer.omitted, {});
    counts.add({size_of(piece.layer), omitted.without_geometry, omitted.other_geometry});
    return piece;
  }

  Layer assemble(std::vector<Piece> pieces) const {
    for (Piece& piece : pieces) piece.layer.kind = kind;
    Layer layer = assemble_layer(whole, std::move(pieces), outline.datum);
    layer.from_file_list = from_file_list;
    return layer;
  }
};

std::unique_ptr<RangeReader> RangeReader::open(std::span<const Input> inputs, const ReadContext& context,
                                               std::vector<Layer>& layers) {
  const ReadOptions& options = inputs.front().options;
  const std::optional<GeometryKind> kind =
      reads_records_apart(options) ? plain_kind(inputs.front()) : std::nullopt;
  if (!kind || (kind == GeometryKind::kPoints && options.wanted == Wanted::kLines)) return nullptr;
  Outline outline;
  layers = read_inputs(inputs, context, &outline);
  const auto stays_in_place = [&](const Piece& piece) {
    return !piece.crs || (piece.crs->lonlat_degrees && is_on_datum(*piece.crs, outline.datum));
  };
  std::vector<RecordMark> marks = mark_records(outline);
  if (marks.size() == 1 || !std::ranges::all_of(outline.pieces, stays_in_place)) return nullptr;

  Layer& first = layers.front();
  first.kind = *kind;
  const int threads = context.threads > 0 ? context.threads : available_threads();
  State state{{first.name, first.name, options, threads, [](double) {}},
              *kind,
              first.from_file_list,
              std::move(outline),
              std::move(marks)};
  return std::unique_ptr<RangeReader>(new RangeReader(std::make_unique<State>(std::move(state))));
}

RangeReader::RangeReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
RangeReader::~RangeReader() = default;

const std::vector<RecordMark>& RangeReader::marks() const { return state_->marks; }

// The other files take part without features, which gives the fids and the columns of the whole.
Layer RangeReader::read(const FeatureRange& records) {
  std::vector<Piece> pieces = state_->outline.pieces;
  std::int64_t before = 0;
  for (std::size_t file = 0; file < pieces.size(); ++file) {
    const std::int64_t count = pieces[file].end_fid;
    const FeatureRange own{std::max<std::int64_t>(records.first - before, 0),
                           std::min(records.end - before, count)};
    if (own.first < own.end) pieces[file] = state_->read_part(file, own);
    before += count;
  }
  return state_->assemble(std::move(pieces));
}

Layer RangeReader::reread(const FeatureRange& records) {
  const Counts counts = state_->counts;
  const std::size_t remarks = state_->remarks.size();
  Layer layer = read(records);
  state_->counts = counts;
  state_->remarks.resize(remarks);
  return layer;
}

std::string RangeReader::to_bytes() const {
  std::string bytes = bytes_of(state_->counts);
  for (const Remark& remark : state_->remarks) {
    bytes += bytes_of(remark.file) + bytes_of(remark.stray_m) + bytes_of(remark.first_record);
    put_array(bytes, remark.text);
  }
  return bytes;
}

void RangeReader::merge(std::string_view bytes) {
  ByteReader more(bytes);
  state_->counts.add(more.value<Counts>());
  while (!more.rest().empty()) {
    state_->remarks.push_back({more.value<std::size_t>(), more.value<double>(), more.value<std::int64_t>(),
                               std::string(more.text())});
  }
}

Layer RangeReader::outline() const {
  std::vector<Piece> pieces = state_->outline.pieces;
  add_remarks(state_->remarks, pieces);
  pieces.front().layer.omitted = {state_->counts.without_geometry, state_->counts.other_geometry};
  return state_->assemble(std::move(pieces));
}

LayerSize RangeReader::size() const { return state_->counts.size; }

}  // namespace geoarc::io
