#include "read/track_bytes.h"

#include "read/buffer.h"
#include "read/fields.h"

namespace geoarc::io {
namespace {

template <class AnyLayer, class Visit>
void for_each_column(AnyLayer& layer, const Visit& visit) {
  std::apply([&](auto&... column) { (visit(column), ...); },
             std::tie(layer.vertices, layer.part_offsets, layer.feature_offsets, layer.part_roles, layer.fids,
                      layer.z, layer.m, layer.times_s, layer.stored_vertex));
  for (auto& named : layer.values) visit(named.values);
}

}  // namespace

void put_attributes(std::string& bytes, const std::vector<Field>& fields, std::size_t row) {
  for (const Field& field : fields) {
    put_value(bytes, field.is_null[row]);
    if (field.is_null[row] != 0) continue;
    if (field.type < FieldType::kReal) put_value(bytes, field.integers[row]);
    if (field.type == FieldType::kReal) put_value(bytes, field.reals[row]);
    if (field.type > FieldType::kReal) put_array(bytes, field.texts[row]);
  }
}

void append_attributes(ByteReader& bytes, std::vector<Field>& fields) {
  for (Field& field : fields) {
    if (bytes.value<std::uint8_t>() != 0) {
      append_null(field);
      continue;
    }
    field.is_null.push_back(0);
    if (field.type < FieldType::kReal) field.integers.push_back(bytes.value<std::int64_t>());
    if (field.type == FieldType::kReal) field.reals.push_back(bytes.value<double>());
    if (field.type > FieldType::kReal) field.texts.push_back(bytes.text());
  }
}

std::string tracks_to_bytes(const Layer& tracks) {
  std::string described;
  put_array(described, tracks.long_steps.arcs);
  for (std::size_t track = 0; track < tracks.feature_count(); ++track) {
    put_array(described, tracks.track_ids[track]);
    put_attributes(described, tracks.fields, track);
  }
  std::size_t size = described.size();
  for_each_column(tracks,
                  [&]<class T>(const Column<T>& column) { size += sizeof size + column.size() * sizeof(T); });
  std::string bytes;
  bytes.reserve(size);
  for_each_column(tracks, [&]<class T>(const Column<T>& column) {
    put_array(bytes, std::as_bytes(std::span<const T>(column)));
  });
  bytes += described;
  return bytes;
}

Layer tracks_from_bytes(std::string_view bytes, Layer columns) {
  Layer tracks = std::move(columns);
  ByteReader reader(bytes);
  for_each_column(tracks, [&]<class T>(Column<T>& column) {
    const std::string_view elements = reader.text();
    column = make_column<T>(elements.size() / sizeof(T));
    elements.copy(reinterpret_cast<char*>(column.data()), elements.size());
  });
  tracks.long_steps.arcs = reader.array<VertexIndex>();
  for (std::size_t track = 0; track < tracks.feature_count(); ++track) {
    tracks.track_ids.emplace_back(reader.text());
    append_attributes(reader, tracks.fields);
  }
  return tracks;
}

}  // namespace geoarc::io
