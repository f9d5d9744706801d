#include "read/fix_bundles.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "read/fields.h"
#include "read/track_bytes.h"

namespace geoarc::io {
namespace {

// In a bundle it is followed by the fix's number in each vertex column, and then by any attributes.
struct Fix {
  LonLat place;
  std::uint32_t track;  // Within its run.
  std::uint32_t file : 31;
  std::uint32_t has_attributes : 1;
};

template <class T>
void put(Buffer<char>& bundle, const T& value) {
  std::memcpy(bundle.extend(sizeof value), &value, sizeof value);
}

struct TrackEntry {
  std::size_t run = 0;
  double earliest_s = std::numeric_limits<double>::infinity();
};

void bundle_block(const FixBlock& block, std::span<const std::int64_t> first_tracks,
                  std::span<TrackEntry> entries, std::span<Buffer<char>> bundles) {
  const Layer& layer = block.piece.layer;
  Locator locate(layer.lines());
  std::string attributes;
  for (std::size_t fix = 0; fix < layer.vertices.size(); ++fix) {
    const std::int64_t track = block.piece.track_codes[fix];
    TrackEntry& entry = entries[static_cast<std::size_t>(track)];
    Buffer<char>& bundle = bundles[entry.run];
    // A track takes the attributes of its first fix, so no other's need travel.
    const double time_s = layer.has_times ? layer.times_s[fix] : 0;
    const bool may_be_first = time_s < entry.earliest_s;
    put(bundle, Fix{layer.vertices[fix], static_cast<std::uint32_t>(track - first_tracks[entry.run]),
                    static_cast<std::uint32_t>(block.file) & 0x7FFF'FFFFU, may_be_first});
    for_each_vertex_column(layer, [&](const Column<double>& column) { put(bundle, column[fix]); });
    if (!may_be_first) continue;
    entry.earliest_s = time_s;
    attributes.clear();
    put_attributes(attributes, layer.fields,
                   static_cast<std::size_t>(locate(static_cast<std::int64_t>(fix)).feature));
    bundle.append(attributes);
  }
}

Piece make_room_for_fixes(const Layer& columns, std::size_t count) {
  Piece piece;
  Layer& layer = piece.layer = columns;
  piece.track_source = TrackSource::kColumn;
  piece.track_codes = make_column<std::int64_t>(count);
  layer.vertices = make_column<LonLat>(count);
  layer.part_offsets = make_column<std::int64_t>(count + 1);
  std::iota(layer.part_offsets.begin(), layer.part_offsets.end(), 0);
  if (layer.has_z) layer.z = make_column<double>(count);
  if (layer.has_m) layer.m = make_column<double>(count);
  if (layer.has_times) layer.times_s = make_column<double>(count);
  for (VertexValues& named : layer.values) named.values = make_column<double>(count);
  for (Source& source : layer.sources) source.first_feature = static_cast<std::int64_t>(count);
  return piece;
}

}  // namespace

std::vector<Buffer<char>> bundle_fixes(std::vector<FixBlock> blocks,
                                       std::span<const std::int64_t> first_tracks) {
  std::vector<Buffer<char>> bundles(first_tracks.size() - 1);
  BigVector<TrackEntry> entries;
  entries.reserve(static_cast<std::size_t>(first_tracks.back()));
  for (std::size_t run = 0; run < bundles.size(); ++run)
    entries.resize(static_cast<std::size_t>(first_tracks[run + 1]), {.run = run});
  for (FixBlock& block : blocks) bundle_block(std::exchange(block, {}), first_tracks, entries, bundles);
  return bundles;
}

Piece unbundle_fixes(std::span<const std::string> bundles, const Layer& columns, const TrackRoll& roll,
                     const FeatureRange& tracks) {
  const std::int64_t count = std::reduce(roll.fixes.begin() + tracks.first, roll.fixes.begin() + tracks.end);
  Piece piece = make_room_for_fixes(columns, static_cast<std::size_t>(count));
  Layer& layer = piece.layer;
  for (std::int64_t track = tracks.first; track < tracks.end; ++track)
    piece.track_names.emplace_back(roll.ids[static_cast<std::size_t>(track)]);
  std::size_t row = 0;
  std::size_t files = 0;
  for (const std::string& bundle : bundles) {
    for (ByteReader reader(bundle); !reader.rest().empty(); ++row) {
      const auto fix = reader.value<Fix>();
      while (files <= fix.file) layer.sources.at(files++).first_feature = static_cast<std::int64_t>(row);
      layer.vertices[row] = fix.place;
      piece.track_codes[row] = fix.track;
      for_each_vertex_column(layer,
                             [&](const Column<double>& column) { column[row] = reader.value<double>(); });
      if (fix.has_attributes != 0) {
        append_attributes(reader, layer.fields);
      } else {
        for (Field& field : layer.fields) append_null(field);
      }
    }
  }
  return piece;
}

}  // namespace geoarc::io
