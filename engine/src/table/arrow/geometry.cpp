// Geometry from Arrow columns: well-known binary, and GeoArrow's nested lists of coordinates.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/src/table/arrow/import.h"
#include "engine/src/table/bytes.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// The columns of a layer, as they grow.
struct Parts {
  Parts() {
    part_offsets.push_back(0);
    feature_offsets.push_back(0);
  }

  void end_part(PartRole role, std::int64_t count) {
    if (count == 0) return;
    part_offsets.push_back(part_offsets[roles.size()] + count);
    roles.push_back(role);
  }
  void end_feature() { feature_offsets.push_back(static_cast<std::int64_t>(roles.size())); }

  void add_vertex(double x, double y, double height) {
    if (keeps_z && !std::isnan(height)) {
      z.append(vertices.size() - z.size(), NAN);
      z.push_back(height);
    }
    vertices.push_back({x, y});
  }

  Layer release() {
    Layer layer;
    if (z.size() > 0) z.append(vertices.size() - z.size(), NAN);
    layer.vertices = vertices.release();
    layer.z = z.release();
    layer.part_offsets = part_offsets.release();
    layer.feature_offsets = feature_offsets.release();
    layer.part_roles = roles.release();
    return layer;
  }

  bool keeps_z = false;
  Buffer<LonLat> vertices;
  Buffer<double> z;
  Buffer<std::int64_t> part_offsets, feature_offsets;
  Buffer<PartRole> roles;
};

// It takes ISO's type codes and PostGIS's flags.
void read_wkb(ByteReader& bytes, int depth, Parts& parts) {
  const bool is_swapped = (bytes.next<std::uint8_t>() == 1) != (std::endian::native == std::endian::little);
  const auto word = [&] {
    return is_swapped ? __builtin_bswap32(bytes.next<std::uint32_t>()) : bytes.next<std::uint32_t>();
  };
  const auto real = [&] {
    return is_swapped ? std::bit_cast<double>(__builtin_bswap64(bytes.next<std::uint64_t>()))
                      : bytes.next<double>();
  };
  const std::uint32_t code = word();
  const std::uint32_t type = (code & 0xFFFFU) % 1000;
  const std::uint32_t dimensions = (code & 0xFFFFU) / 1000;
  const bool has_z = dimensions % 2 == 1 || (code >> 31U) != 0;
  const bool has_m = dimensions >= 2 || (code >> 30U & 1U) != 0;
  if ((code >> 29U & 1U) != 0) word();  // The CRS's number.
  const auto read_part = [&](PartRole role, std::uint32_t count) {
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
      const double x = real(), y = real(), z = has_z ? real() : NAN;
      if (has_m) real();
      if (role == PartRole::kPoint && std::isnan(x) && std::isnan(y)) return;
      parts.add_vertex(x, y, z);
    }
    parts.end_part(role, count);
  };
  constexpr int kDeepest = 32;
  if (type < 1 || type > 7 || depth > kDeepest) throw InputError("unknown type");
  if (type == 1) return read_part(PartRole::kPoint, 1);
  if (type == 2) return read_part(PartRole::kLine, word());
  for (std::uint32_t member = 0, count = word(); member < count; ++member)
    type == 3 ? read_part(member == 0 ? PartRole::kOuterRing : PartRole::kInnerRing, word())
              : read_wkb(bytes, depth + 1, parts);
}

// One batch of a column in one of GeoArrow's own encodings.
class NestedLists {
 public:
  NestedLists(const ArrowSchema& schema, const ArrowArray& array, const std::string& encoding) {
    std::string_view single = encoding;
    const std::size_t multi = take_prefix(single, "multi") ? 1 : 0;
    role_ = single == "point"     ? PartRole::kPoint
            : single == "polygon" ? PartRole::kOuterRing
                                  : PartRole::kLine;
    const ArrowSchema* type = &schema;
    for (coordinates_ = &array; is_one_of(type->format, {"+l", "+L"});
         type = type->children[0], coordinates_ = coordinates_->children[0])
      lists_.emplace_back(coordinates_, type->format[1] == 'L');
    const std::string_view format = type->format;
    width_ = format.starts_with("+w:") ? std::atoi(type->format + 3) : 0;
    const bool is_known = is_one_of(single, {"point", "linestring", "polygon"}) &&
                          lists_.size() == multi + static_cast<std::size_t>(role_) &&
                          (width_ >= 2 || (format == "+s" && type->n_children >= 2)) &&
                          std::all_of(type->children, type->children + type->n_children,
                                      [](const ArrowSchema* axis) { return axis->format[0] == 'g'; });
    if (!is_known)
      throw InputError(
          fmt::format("its geometry is neither WKB nor laid out as GeoArrow's {}", in_quotes(encoding)));
    has_z_ = width_ > 2 ? std::string_view(type->children[0]->name) != "xym"
                        : type->n_children > 2 && type->children[2]->name[0] == 'z';
  }

  // Calls visit(role, first, end) with the coordinates of each part of element `index` of the list at this
  // level.
  template <class Visit>
  void for_each_part(std::size_t level, std::int64_t index, bool is_first, const Visit& visit) const {
    if (level == lists_.size()) {
      if (!std::isnan(ordinate(index, 0)) || !std::isnan(ordinate(index, 1))) visit(role_, index, index + 1);
      return;
    }
    const auto [list, is_large] = lists_[level];
    const std::int64_t first = is_large ? list->at<std::int64_t>(1, index) : list->at<std::int32_t>(1, index);
    const std::int64_t end =
        is_large ? list->at<std::int64_t>(1, index + 1) : list->at<std::int32_t>(1, index + 1);
    if (level + 1 == lists_.size() && role_ != PartRole::kPoint)
      return visit(is_ring(role_) && !is_first ? PartRole::kInnerRing : role_, first, end);
    for (std::int64_t member = first; member < end; ++member)
      for_each_part(level + 1, member, member == first, visit);
  }

  const double& ordinate(std::int64_t vertex, int axis) const {
    vertex += coordinates_->offset;
    return width_ > 0 ? coordinates_->children[0]->at<double>(1, vertex * width_ + axis)
                      : coordinates_->children[axis]->at<double>(1, vertex);
  }
  double z(std::int64_t vertex) const { return has_z_ ? ordinate(vertex, 2) : NAN; }
  bool is_interleaved_pairs() const { return width_ == 2; }

 private:
  std::vector<std::pair<const ArrowArray*, bool>> lists_;  // With whether its offsets have 64 bits.
  const ArrowArray* coordinates_;
  PartRole role_;
  int width_;  // 0 if each axis has an array of its own.
  bool has_z_;
};

}  // namespace

Layer ArrowTable::geometry(std::size_t column, const std::string& encoding, bool keep_zm) const {
  const ArrowSchema& schema = *schema_->children[column];
  Parts parts;
  parts.keeps_z = keep_zm;
  if (is_binary(column)) {
    for_each_batch(column, [&](const ArrowArray& array, std::int64_t first, std::int64_t end) {
      for (std::int64_t row = first; row < end; ++row, parts.end_feature()) try {
          if (array.is_null(row)) continue;
          ByteReader bytes(bytes_at(schema, array, row));
          read_wkb(bytes, 0, parts);
        } catch (const InputError&) {
          throw InputError(fmt::format("row {}: its geometry has curves, or is not well-known binary",
                                       parts.feature_offsets.size() - 1));
        }
    });
    return parts.release();
  }

  // The vertices stay where they are for as long as each part follows the last.
  std::span<const LonLat> in_place;
  for_each_batch(column, [&](const ArrowArray& array, std::int64_t first_row, std::int64_t end_row) {
    const NestedLists lists(schema, array, encoding);
    const auto add_part = [&](PartRole role, std::int64_t first, std::int64_t end) {
      if (first == end) return;
      parts.end_part(role, end - first);
      const auto* start = reinterpret_cast<const LonLat*>(&lists.ordinate(first, 0));
      if (batches_.size() == 1 && lists.is_interleaved_pairs() && parts.vertices.size() == 0 &&
          (in_place.empty() || start == in_place.data() + in_place.size())) {
        in_place = {start - in_place.size(), start + (end - first)};
        return;
      }
      parts.vertices.append(std::exchange(in_place, {}));
      for (std::int64_t vertex = first; vertex < end; ++vertex)
        parts.add_vertex(lists.ordinate(vertex, 0), lists.ordinate(vertex, 1), lists.z(vertex));
    };
    for (std::int64_t row = first_row; row < end_row; ++row, parts.end_feature()) {
      if (!array.is_null(row)) lists.for_each_part(0, row, true, add_part);
    }
  });
  Layer layer = parts.release();
  if (!in_place.empty())
    layer.vertices = {std::shared_ptr<void>(batches_.front(), const_cast<LonLat*>(in_place.data())),
                      in_place.size()};
  return layer;
}

}  // namespace geoarc::io
