// Gathers features, one after another, into a raw layer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/cells.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/columns/times.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// The attributes of a table's row or of a GDAL feature.
class Record {
 public:
  virtual ~Record() = default;

  // Empty if it is null. Valid until the next call.
  virtual std::string_view text(std::size_t column) const = 0;
  virtual void append_to(Field& field, std::size_t column) const = 0;
  // The cell, where it is held as a kReal or a kDateTime and need not be read from its text.
  virtual std::optional<double> stored_number(std::size_t /*column*/, FieldType /*type*/) const {
    return std::nullopt;
  }
  virtual std::size_t text_offset() const { return 0; }

  bool meets_while = false;  // With ColumnPlan::tests_fixes.
};

class LayerBuilder {
 public:
  // `field_types` has one entry for each of the file's columns.
  LayerBuilder(const ReadJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types,
               GeometryKind kind);

  // Reads the track id, time and values of a feature that has `count` points. If one is unreadable, it
  // refuses the feature and returns false.
  bool add_fixes(std::int64_t fid, const Record& record, std::size_t count);

  // A record that is left out, but whose time may settle the order of day and month.
  void pass_over(const Record& record);

  // Room for the vertices of the feature's next part.
  LonLat* add_part(std::size_t count, PartRole role);

  // The same for the Z or M of the part that was added last.
  double* add_z() { return add_ordinates(z_); }
  double* add_m() { return add_ordinates(m_); }

  void end_feature(std::int64_t fid, const Record& record);
  // For a feature without geometry. False if it is left out.
  bool add_empty(std::int64_t fid, const Record& record);
  void refuse(std::int64_t fid, const Record& record, std::string reason);

  // Before its first feature: copies another's points, as lines of one vertex.
  void start_with_points_of(const LayerBuilder& points);

  // Later points belong to a new track, unless a column tells tracks apart.
  void start_segment(std::string_view name);

  std::int64_t features_kept() const { return static_cast<std::int64_t>(fids_.size()) - empty_features_; }
  std::int64_t features_refused() const { return raw_.layer.omitted.invalid; }

  RawLayer finish();

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  double* add_ordinates(Buffer<double>& ordinates);
  bool makes_tracks() const { return raw_.track_source != TrackSource::kNone; }
  std::string_view time_text(const Record& record);
  std::optional<std::string> read_time(std::string_view cell);
  std::optional<std::string> read_values(const Record& record);
  std::optional<std::string> read_track_id(std::string_view cell);

  const ReadJob& job_;
  const ColumnPlan& plan_;
  MissingValues missing_;
  TimeStyle time_style_;
  RawLayer raw_;

  Buffer<LonLat> vertices_;
  Buffer<std::int64_t> part_offsets_, feature_offsets_, fids_, track_codes_;
  Buffer<PartRole> part_roles_;
  Buffer<std::uint8_t> meets_while_;
  Buffer<double> z_, m_, times_s_, month_first_s_;
  std::vector<Buffer<double>> values_;
  std::unordered_map<std::string, std::int64_t, TextHash, std::equal_to<>> codes_by_name_;

  std::int64_t empty_features_ = 0;

  // Codes that were met lately, by a cheap hash of their names' last bytes. Rows of tracks often alternate.
  std::vector<std::int32_t> recent_codes_;

  // Of the feature in hand.
  std::int64_t track_code_ = -1;
  ParsedTime time_;
  std::string joined_time_;
  std::vector<double> row_values_;
};

}  // namespace geoarc::io
