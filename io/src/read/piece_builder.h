// Gathers features, one after another, into a piece.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "read/buffer.h"
#include "read/cells.h"
#include "read/fields.h"
#include "read/piece.h"

namespace geoarc::io {

// The attributes of a table's row or of a GDAL feature.
class Record {
 public:
  virtual ~Record() = default;

  // Empty if it is null. Valid until the next call.
  virtual std::string_view text(std::size_t column) const = 0;
  virtual void append_to(Field& field, std::size_t column) const = 0;
  virtual std::size_t text_offset() const { return 0; }
};

class PieceBuilder {
 public:
  // `field_types` has one entry for each of the file's columns.
  PieceBuilder(const FileJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types,
               GeometryKind kind);

  // Reads the track id, time and values of a feature that has `count` points. If one is unreadable, it
  // refuses the feature and returns false.
  bool add_fixes(std::int64_t fid, const Record& record, std::size_t count);

  // Room for the vertices of the feature's next part.
  LonLat* add_part(std::size_t count, PartRole role);

  // The same for the Z or M of the part that was added last.
  double* add_z() { return add_ordinates(z_); }
  double* add_m() { return add_ordinates(m_); }

  void end_feature(std::int64_t fid, const Record& record);
  void refuse(std::int64_t fid, const Record& record, std::string reason);

  // Before its first feature: copies another's points, as lines of one vertex.
  void start_with_points_of(const PieceBuilder& points);

  // Later points belong to a new track, unless a column tells tracks apart.
  void start_segment(std::string_view name);

  std::int64_t features_kept() const { return static_cast<std::int64_t>(fids_.size()); }
  std::int64_t features_refused() const { return piece_.layer.omitted.invalid; }

  Piece finish();

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  double* add_ordinates(Buffer<double>& ordinates);
  bool makes_tracks() const { return piece_.track_source != TrackSource::kNone; }
  std::optional<std::string> read_time(std::string_view cell);
  std::optional<std::string> read_values(const Record& record);
  std::optional<std::string> read_track_id(std::string_view cell);

  const FileJob& job_;
  const ColumnPlan& plan_;
  MissingValues missing_;
  Piece piece_;

  Buffer<LonLat> vertices_;
  Buffer<std::int64_t> part_offsets_, feature_offsets_, fids_, track_codes_;
  Buffer<PartRole> part_roles_;
  Buffer<double> z_, m_, times_s_;
  std::vector<Buffer<double>> values_;
  std::unordered_map<std::string, std::int64_t, TextHash, std::equal_to<>> codes_by_name_;

  // Of the feature in hand.
  std::int64_t track_code_ = -1;
  double time_s_ = 0;
  std::vector<double> row_values_;
};

}  // namespace geoarc::io
