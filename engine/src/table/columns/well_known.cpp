#include "engine/src/table/columns/well_known.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/src/table/columns/cell_text.h"

namespace geoarc::io {
namespace {

using PartSpan = std::span<const Shape::Part>;

constexpr std::uint32_t kPoint = 1;
constexpr std::uint32_t kLine = 2;
constexpr std::uint32_t kPolygon = 3;
constexpr std::uint32_t kToMultiple = 3;
constexpr std::uint32_t kCollection = 7;
constexpr std::array kNames = {"",
                               "POINT ",
                               "LINESTRING ",
                               "POLYGON ",
                               "MULTIPOINT ",
                               "MULTILINESTRING ",
                               "MULTIPOLYGON ",
                               "GEOMETRYCOLLECTION "};

std::uint32_t code_of(const Shape::Part& part) {
  if (part.role == PartRole::kPoint) return kPoint;
  return part.role == PartRole::kLine ? kLine : kPolygon;
}

std::uint32_t code_of(const Shape& shape, ShapeType type) {
  const std::uint32_t first = code_of(shape.parts.front());
  if (first == kPoint && shape.parts.size() == 1 && type != ShapeType::kMultiPoint) return kPoint;
  const auto holes =
      static_cast<std::size_t>(std::ranges::count(shape.parts, PartRole::kInnerRing, &Shape::Part::role));
  if (type == ShapeType::kNone && shape.parts.size() == holes + 1) return first;
  const bool alike =
      std::ranges::all_of(shape.parts, [&](const auto& part) { return code_of(part) == first; });
  return alike ? first + kToMultiple : kCollection;
}

// As ISO 13249 numbers them.
std::uint32_t dimensions_of(const Shape& shape) {
  return (shape.z.empty() ? 0 : 1) + (shape.m.empty() ? 0 : 2);
}

// Takes a point, a line, or a polygon with its holes off the front.
PartSpan take_member(PartSpan& rest) {
  std::size_t count = 1;
  while (count < rest.size() && rest[count].role == PartRole::kInnerRing) ++count;
  const PartSpan member = rest.first(count);
  rest = rest.subspan(count);
  return member;
}

void append_text(const Shape& shape, PartSpan member, std::string& out) {
  const bool has_rings = code_of(member.front()) == kPolygon;
  if (has_rings) out += '(';
  for (const Shape::Part& part : member) {
    if (&part != member.data()) out += ',';
    out += '(';
    for (std::size_t i = part.begin; i < part.end; ++i) {
      std::array<char, 4 * kMaxValueText> text;
      char* end = put_real(text.data(), shape.vertices[i].lon);
      *end++ = ' ';
      end = put_real(end, shape.vertices[i].lat);
      for (const std::vector<double>* extra : {&shape.z, &shape.m}) {
        if (extra->empty()) continue;
        *end++ = ' ';
        end = put_real(end, (*extra)[i]);
      }
      *end++ = i + 1 < part.end ? ',' : ')';
      out.append(text.data(), end);
    }
  }
  if (has_rings) out += ')';
}

void append_count(std::size_t count, std::string& out) {
  const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(count));
  out.append(bytes.data(), bytes.size());
}

void append_name(const Shape& shape, std::uint32_t code, std::string& out) {
  constexpr std::array kDimensions = {"", "Z ", "M ", "ZM "};
  out.append(kNames.at(code)).append(kDimensions.at(dimensions_of(shape)));
}

void append_header(const Shape& shape, std::uint32_t code, std::string& out) {
  out += std::endian::native == std::endian::little ? '\1' : '\0';
  append_count(code + 1000 * dimensions_of(shape), out);
}

void append_vertices(const Shape& shape, const Shape::Part& part, std::string& out) {
  const auto append = [&](const auto* first, std::size_t count) {
    out.append(reinterpret_cast<const char*>(first), count * sizeof *first);
  };
  if (dimensions_of(shape) == 0) return append(shape.vertices.data() + part.begin, part.end - part.begin);
  for (std::size_t i = part.begin; i < part.end; ++i) {
    append(&shape.vertices[i], 1);
    if (!shape.z.empty()) append(&shape.z[i], 1);
    if (!shape.m.empty()) append(&shape.m[i], 1);
  }
}

void append_binary(const Shape& shape, PartSpan member, std::string& out) {
  const std::uint32_t code = code_of(member.front());
  append_header(shape, code, out);
  if (code == kPolygon) append_count(member.size(), out);
  for (const Shape::Part& part : member) {
    if (code != kPoint) append_count(part.end - part.begin, out);
    append_vertices(shape, part, out);
  }
}

}  // namespace

void encode_wkt(const Shape& shape, ShapeType type, std::string& out) {
  const std::uint32_t code = code_of(shape, type);
  out.clear();
  append_name(shape, code, out);
  if (code <= kPolygon) return append_text(shape, shape.parts, out);
  out += '(';
  for (PartSpan rest = shape.parts; !rest.empty();) {
    if (code == kCollection) append_name(shape, code_of(rest.front()), out);
    append_text(shape, take_member(rest), out);
    out += rest.empty() ? ')' : ',';
  }
}

void encode_wkb(const Shape& shape, ShapeType type, std::string& out) {
  out.clear();
  if (const std::uint32_t code = code_of(shape, type); code > kPolygon) {
    append_header(shape, code, out);
    const auto holes = std::ranges::count(shape.parts, PartRole::kInnerRing, &Shape::Part::role);
    append_count(shape.parts.size() - static_cast<std::size_t>(holes), out);
  }
  for (PartSpan rest = shape.parts; !rest.empty();) append_binary(shape, take_member(rest), out);
}

}  // namespace geoarc::io
