// One input, read into the columns that the engine takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "geoarc/column.h"
#include "geoarc/error.h"
#include "geoarc/geometry.h"
#include "geoarc/memory.h"

namespace geoarc::io {

enum class FieldType : std::uint8_t { kBoolean, kInteger, kInteger64, kReal, kText, kDate, kTime, kDateTime };

// Strings end to end, where they can spill.
class Texts {
 public:
  std::size_t size() const { return ends_.size(); }
  bool empty() const { return ends_.empty(); }

  std::string_view operator[](std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : ends_[row - 1];
    return {bytes_.data() + begin, ends_[row] - begin};
  }

  void push_back(std::string_view text) {
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    ends_.push_back(bytes_.size());
  }

  void append(Texts more) {
    if (empty()) return void(*this = std::move(more));
    for (const std::size_t end : more.ends_) ends_.push_back(bytes_.size() + end);
    bytes_.insert(bytes_.end(), more.bytes_.begin(), more.bytes_.end());
  }

  std::string_view joined() const { return {bytes_.data(), bytes_.size()}; }

  auto members() { return std::tie(bytes_, ends_); }
  // Adds empty ones.
  void extend_to(std::size_t rows) { ends_.resize(rows, bytes_.size()); }

 private:
  BigVector<char> bytes_;
  BigVector<std::size_t> ends_;
};

// An attribute, with one entry for each feature in `is_null` and in the one array that suits its type.
struct Field {
  std::string name{};
  FieldType type = FieldType::kText;
  BigVector<std::uint8_t> is_null{};
  BigVector<std::int64_t> integers{};  // kBoolean, kInteger and kInteger64.
  BigVector<double> reals{};  // kReal, and a kDateTime that was given as a number: seconds since 1970.
  Texts texts{};              // kText in UTF-8; dates and times in ISO 8601.
};

// One number for each vertex. NaN is a missing value.
struct VertexValues {
  std::string name;
  Column<double> values;
};

// A layer of lines may hold polygons too; one of polygons holds nothing else.
enum class GeometryKind : std::uint8_t { kPoints, kLines, kPolygons };

enum class PartRole : std::uint8_t { kPoint, kLine, kOuterRing, kInnerRing };

inline bool is_ring(PartRole role) { return role == PartRole::kOuterRing || role == PartRole::kInnerRing; }

// A file and the layer that was read from it. Its features run up to the next source's first.
struct Source {
  std::string path;
  std::string layer;  // Empty unless the file has several.
  std::int64_t first_feature = 0;
  std::int64_t fid_shift = 0;  // What was added to the file's own fids, to make them run on.
};

// What was read and is not in the layer. Layer::notices says the same in words.
struct Omissions {
  std::int64_t without_geometry = 0;  // Null or empty.
  std::int64_t other_geometry = 0;    // Such as points, where lines are wanted.
  std::int64_t invalid = 0;           // Refused, and passed over under skip_invalid.

  Omissions& operator+=(const Omissions& more) {
    return *this = {without_geometry + more.without_geometry, other_geometry + more.other_geometry,
                    invalid + more.invalid};
  }
};

// The kinds of part that an input has.
struct Variety {
  bool rings = false;
  bool lines = false;
  bool lone_vertices = false;  // Points, and lines of one vertex.
  bool multipoints = false;    // In a layer of points, a feature with several.

  Variety& operator|=(const Variety& more) {
    return *this = {rings || more.rings, lines || more.lines, lone_vertices || more.lone_vertices,
                    multipoints || more.multipoints};
  }
};

// A refused vertex or arc of a layer. The message names its file and feature.
class FeatureError : public InputError {
 public:
  using InputError::InputError;

  std::string layer, reason;
  std::string track;  // The id, if the feature is a track that has one.
  Place place;        // With the fid for the feature, and the vertex as it was stored.
};

class ParallelEdges;
struct Mesh;

struct Layer {
  std::string name;  // The input as it was given.
  GeometryKind kind = GeometryKind::kLines;
  AngleUnit unit = AngleUnit::kDegrees;
  std::string crs_wkt;     // The geographic CRS of `vertices`, in degrees. WGS 84 if the input names none.
  std::string datum_name;  // That CRS's, unless it is WGS 84.
  std::string source_crs_name;      // What the vertices were transformed from, if anything.
  double radius_m = kEarthRadiusM;  // The mean radius of that CRS's body.

  // Whether it has track_ids, times_s, z and m, which are empty in any case if it has no features.
  bool has_tracks = false;
  bool track_ids_are_numbers = false;
  bool has_times = false;
  bool has_z = false, has_m = false;

  Variety variety;                 // Of the whole input, even in a range of it. Only with finds_variety.
  std::size_t track_vertices = 0;  // Likewise of the whole input, if it has tracks.

  // As in geoarc::Lines. Every feature has a part, unless keeps_empty_features, and every part a vertex. Each
  // point is a part.
  Column<LonLat> vertices;
  Column<std::int64_t> part_offsets;
  Column<std::int64_t> feature_offsets;  // Empty: each part is a feature.
  Column<std::int64_t> polygon_offsets;  // Only if it has rings.
  Column<PartRole> part_roles;
  Column<std::uint8_t> inverted_rings, is_line;  // As in Polygons.
  // Unless 0, each short edge of a ring between equal latitudes stands for that parallel, to within this.
  double parallel_error_m = 0;
  std::shared_ptr<const ParallelEdges> parallel_edges;  // Where those lie. Null if there are none.

  // If it is one mesh, all its cells. With ReadOptions::takes_grids, a longitude-latitude grid has no parts.
  std::shared_ptr<const Mesh> mesh;

  // One for each feature.
  Column<std::int64_t> fids;
  std::int64_t end_fid = 0;            // Past those of all features, also of any that were left out.
  std::vector<Field> fields;           // Those asked for that this input has. One without a name has labels.
  bool has_fields_per_fix = false;     // Then they have a row for each vertex instead.
  std::vector<std::string> track_ids;  // Or the names of GPX tracks, or "".

  // One for each vertex, or empty if the input has none. NaN where a feature lacks them.
  Column<double> z, m;
  Column<double> times_s;            // Since 1970-01-01T00:00:00Z.
  std::vector<VertexValues> values;  // Those asked for that this input has.

  // Where edges were followed, each vertex's index in its part as stored; an added one has its edge's.
  // Where a condition kept only some of a track's arcs, the index in the whole track. Otherwise empty.
  Column<VertexIndex> stored_vertex;
  // Where parts are stretches of those of the input, the index that each has in its feature there. Or empty.
  Column<std::int64_t> stored_part;

  std::vector<std::string> column_names;  // All that the input has, kept or not.
  std::vector<Source> sources;
  bool from_file_list = false;  // A glob or @list, even of one file: its rows name their file.

  Omissions omitted;
  std::vector<std::string> notices;  // Whole sentences for the summary, each naming its file.

  std::size_t feature_count() const { return fids.size(); }
  std::size_t arc_count() const { return vertices.size() - part_roles.size(); }

  Points points() const { return {{vertices.data(), vertices.size()}, unit}; }
  Lines lines() const { return {points().coordinates, part_offsets, feature_offsets, unit}; }
  bool has_rings() const { return !polygon_offsets.empty(); }
  Polygons polygons() const {
    return {lines(), polygon_offsets, inverted_rings, is_line, parallel_error_m / radius_m};
  }

  // The row of `fields` for a whole feature, which for a track is its first fix's.
  std::size_t field_row(std::int64_t feature) const;
  std::string_view label_of(std::int64_t feature) const;  // Such as "Sudan", or "".
  const Source& source_of(std::int64_t feature) const;

  // "roads.gpkg: layer 'main', feature 12, part 0, vertex 3", with the file's own fid.
  std::string describe(const Place& place) const;

  FeatureError refusal(const Place& place, const std::string& reason) const;
};

}  // namespace geoarc::io
