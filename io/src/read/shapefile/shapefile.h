// The little of the shapefile format that geoarc reads for itself.
#pragma once

#include <cstddef>
#include <cstdint>

namespace geoarc::io {

inline constexpr std::size_t kShapeHeaderBytes = 100;  // Of both .shp and .shx.
inline constexpr std::size_t kIndexEntryBytes = 8;
inline constexpr std::size_t kRecordHeaderBytes = 8;  // Its number, and the length of the rest.
inline constexpr std::size_t kDbfHeaderBytes = 32;    // Each field's description is as long.

// In the header.
inline constexpr std::size_t kLengthOffset = 24;
inline constexpr std::size_t kShapeTypeOffset = 32;

inline constexpr std::size_t kNullShape = 0;
inline constexpr std::size_t kPointShape = 1;
inline constexpr std::size_t kLineShape = 3;
inline constexpr std::size_t kPolygonShape = 5;
inline constexpr std::size_t kWithZ = 10;  // Added to a type. Twice this is added for M alone.

// The type of what is read of such shapes.
inline std::size_t kept_shape_type(std::size_t stored, bool keep_zm) {
  return keep_zm || stored >= 3 * kWithZ ? stored : stored % kWithZ;
}

inline std::size_t little_endian(const char* bytes, int count = 4) {
  std::size_t value = 0;
  for (int index = 0; index < count; ++index)
    value |= std::size_t{static_cast<std::uint8_t>(bytes[index])} << 8 * index;
  return value;
}

// Lengths and offsets are big-endian counts of 16-bit words. This gives bytes.
inline std::size_t word_count_in_bytes(const char* bytes) {
  std::size_t words = 0;
  for (int index = 0; index < 4; ++index) words = words << 8 | static_cast<std::uint8_t>(bytes[index]);
  return 2 * words;
}

struct DbfLayout {
  DbfLayout() = default;
  explicit DbfLayout(const char* header)
      : records(little_endian(header + 4)),
        first_record(little_endian(header + 8, 2)),
        record_bytes(little_endian(header + 10, 2)) {}

  std::size_t offset_of(std::size_t record) const { return first_record + record * record_bytes; }

  std::size_t records = 0;
  std::size_t first_record = 0;
  std::size_t record_bytes = 0;
};

}  // namespace geoarc::io
