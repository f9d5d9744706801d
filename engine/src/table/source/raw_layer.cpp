#include "engine/src/table/source/raw_layer.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// Where a raw layer's share of each joined column starts.
struct Share {
  std::size_t vertex = 0;
  std::size_t part = 0;
  std::size_t feature = 0;
  std::int64_t fid_shift = 0;
  std::vector<std::int64_t> track_codes;  // The joined code for each of its own.
};

template <class AnyLayer>
auto* find_values(AnyLayer& layer, const std::string& name) {
  const auto found = std::ranges::find_if(
      layer.values, [&](const VertexValues& named) { return lower_case(named.name) == lower_case(name); });
  return found == layer.values.end() ? nullptr : &found->values;
}

template <class T>
void append_all(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

void join_records(RawLayer& joined, RawLayer& raw, const Share& share) {
  Layer& layer = joined.layer;
  for (Source source : raw.layer.sources) {
    source.first_feature += static_cast<std::int64_t>(share.feature);
    source.fid_shift += share.fid_shift;
    layer.sources.push_back(std::move(source));
  }
  for (Refusal refusal : raw.refusals) {
    refusal.fid += share.fid_shift;
    joined.refusals.push_back(std::move(refusal));
  }
  const bool per_fix = layer.has_fields_per_fix;
  append_fields(layer.fields, per_fix ? share.vertex : share.feature, std::move(raw.layer.fields),
                per_fix ? raw.layer.vertices.size() : raw.layer.feature_count());
  layer.parallel_error_m = std::max(layer.parallel_error_m, raw.layer.parallel_error_m);
  if (layer.source_crs_name.empty()) layer.source_crs_name = raw.layer.source_crs_name;
  layer.has_times |= raw.layer.has_times;
  layer.has_z |= raw.layer.has_z;
  layer.has_m |= raw.layer.has_m;
  joined.orders |= raw.orders;
  append_all(joined.diagnostics, raw.diagnostics);
  append_all(layer.notices, raw.layer.notices);
  append_all(layer.track_ids, raw.layer.track_ids);
  append_all(joined.skipped, raw.skipped);
  layer.omitted += raw.layer.omitted;
  joined.end_fid = raw.end_fid + share.fid_shift;
}

void join_track_names(RawLayer& joined, const std::vector<RawLayer>& raws, std::vector<Share>& shares) {
  std::unordered_map<std::string, std::int64_t> codes;
  for (std::size_t index = 0; index < raws.size(); ++index) {
    for (const std::string& name : raws[index].track_names) {
      const auto next = static_cast<std::int64_t>(joined.track_names.size());
      const bool by_name = joined.track_source == TrackSource::kColumn;
      const std::int64_t code = by_name ? codes.try_emplace(name, next).first->second : next;
      if (code == next) joined.track_names.push_back(name);
      shares[index].track_codes.push_back(code);
    }
  }
}

void allocate_columns(RawLayer& joined, const std::vector<RawLayer>& raws, const Share& total) {
  Layer& layer = joined.layer;
  layer.vertices = make_column<LonLat>(total.vertex);
  layer.part_offsets = make_column<std::int64_t>(total.part + 1);
  layer.part_offsets[total.part] = static_cast<std::int64_t>(total.vertex);
  layer.part_roles = make_column<PartRole>(total.part);
  layer.fids = make_column<std::int64_t>(total.feature);
  if (std::ranges::any_of(raws, [](const RawLayer& raw) { return !raw.layer.feature_offsets.empty(); })) {
    layer.feature_offsets = make_column<std::int64_t>(total.feature + 1);
    layer.feature_offsets[total.feature] = static_cast<std::int64_t>(total.part);
  }
  const auto match = [&]<class T>(Column<T>& column, const Column<T>& model) {
    if (column.empty() && !model.empty()) column = make_column<T>(total.vertex);
  };
  for (const RawLayer& raw : raws) {
    if (layer.inverted_rings.empty() && !raw.layer.inverted_rings.empty())
      layer.inverted_rings = make_column<std::uint8_t>(total.part, 0);
    if (layer.stored_part.empty() && !raw.layer.stored_part.empty())
      layer.stored_part = make_column<std::int64_t>(total.part);
    if (joined.meets_while.empty() && !raw.meets_while.empty())
      joined.meets_while = make_column<std::uint8_t>(total.vertex, 1);
    match(layer.z, raw.layer.z);
    match(layer.m, raw.layer.m);
    match(layer.times_s, raw.layer.times_s);
    match(joined.month_first_s, raw.month_first_s);
    match(layer.stored_vertex, raw.layer.stored_vertex);
    match(joined.track_codes, raw.track_codes);
    for (const VertexValues& named : raw.layer.values) {
      if (find_values(layer, named.name) != nullptr) continue;
      layer.values.push_back({named.name, make_column<double>(total.vertex)});
    }
  }
}

void copy_structure(const Layer& from, const Share& share, const Layer& to) {
  std::ranges::copy(from.vertices, to.vertices.data() + share.vertex);
  std::ranges::copy(from.part_roles, to.part_roles.data() + share.part);
  if (!from.inverted_rings.empty())
    std::ranges::copy(from.inverted_rings, to.inverted_rings.data() + share.part);
  for (std::size_t part = 0; part < from.part_roles.size(); ++part) {
    to.part_offsets[share.part + part] = static_cast<std::int64_t>(share.vertex) + from.part_offsets[part];
    if (to.stored_vertex.empty()) continue;
    for (std::size_t begin = first_vertex(from, part), v = begin; v < first_vertex(from, part + 1); ++v) {
      to.stored_vertex[share.vertex + v] =
          from.stored_vertex.empty() ? static_cast<VertexIndex>(v - begin) : from.stored_vertex[v];
    }
  }
  for (std::size_t feature = 0; feature < from.feature_count(); ++feature) {
    to.fids[share.feature + feature] = from.fids[feature] + share.fid_shift;
    for (std::size_t begin = first_part(from, feature), part = begin;
         !to.stored_part.empty() && part < first_part(from, feature + 1); ++part) {
      to.stored_part[share.part + part] =
          from.stored_part.empty() ? static_cast<std::int64_t>(part - begin) : from.stored_part[part];
    }
    if (to.feature_offsets.empty()) continue;
    to.feature_offsets[share.feature + feature] =
        static_cast<std::int64_t>(share.part + first_part(from, feature));
  }
}

void copy_vertex_columns(const RawLayer& raw, const Share& share, const RawLayer& joined) {
  const Layer& from = raw.layer;
  const Layer& to = joined.layer;
  const auto copy = [&](const Column<double>* source, const Column<double>& target) {
    if (target.empty()) return;
    if (source == nullptr || source->empty()) {
      std::fill_n(target.data() + share.vertex, from.vertices.size(), kMissing);
    } else {
      std::ranges::copy(*source, target.data() + share.vertex);
    }
  };
  copy(&from.z, to.z);
  copy(&from.m, to.m);
  copy(&from.times_s, to.times_s);
  copy(&raw.month_first_s, joined.month_first_s);
  for (const VertexValues& named : to.values) copy(find_values(from, named.name), named.values);
  if (!raw.meets_while.empty()) std::ranges::copy(raw.meets_while, joined.meets_while.data() + share.vertex);
  for (std::size_t v = 0; v < raw.track_codes.size(); ++v) {
    joined.track_codes[share.vertex + v] = share.track_codes[static_cast<std::size_t>(raw.track_codes[v])];
  }
}

// Replaces `offsets` by those of the chosen ranges, and returns the elements in them. Empty offsets are one
// to one.
BigVector<std::size_t> select_ranges(Column<std::int64_t>& offsets, std::span<const std::size_t> chosen) {
  if (offsets.empty()) return {chosen.begin(), chosen.end()};
  const Column<std::int64_t> kept = make_column<std::int64_t>(chosen.size() + 1, 0);
  for (std::size_t range = 0; range < chosen.size(); ++range)
    kept[range + 1] = kept[range] + offsets[chosen[range] + 1] - offsets[chosen[range]];
  BigVector<std::size_t> elements(kept[chosen.size()]);
  for (std::size_t range = 0; range < chosen.size(); ++range)
    std::iota(elements.begin() + kept[range], elements.begin() + kept[range + 1], offsets[chosen[range]]);
  offsets = kept;
  return elements;
}

// `raw` has its own columns, but for those that are held by value: they are taken from `whole`. Its
// offsets are those of the result already.
void select_from(const Layer& whole, std::span<const std::size_t> features,
                 std::span<const std::size_t> parts, std::span<const std::size_t> vertices, RawLayer& raw) {
  Layer& layer = raw.layer;
  const auto select = [](const auto& rows, auto&... columns) {
    ((columns = columns.empty() ? columns : gather(columns, rows)), ...);
  };
  select(features, layer.fids);
  select(parts, layer.part_roles, layer.inverted_rings, layer.stored_part);
  select(vertices, layer.vertices, layer.stored_vertex, raw.track_codes, raw.meets_while);
  for_each_vertex_column(layer, [&](Column<double>& column) { select(vertices, column); });
  std::vector<Field> fields;
  for (const Field& field : whole.fields)
    fields.push_back(select_rows(field, layer.has_fields_per_fix ? vertices : features));
  std::vector<std::string> track_ids;
  for (const std::size_t feature : features.first(whole.track_ids.empty() ? 0 : features.size()))
    track_ids.push_back(whole.track_ids[feature]);
  layer.fields = std::move(fields);
  layer.track_ids = std::move(track_ids);
  for (Source& source : layer.sources)
    source.first_feature =
        std::ranges::lower_bound(features, static_cast<std::size_t>(source.first_feature)) - features.begin();
  raw.scan.reset();
}

void select_whole(const Layer& whole, std::span<const std::size_t> features, RawLayer& raw) {
  const BigVector<std::size_t> parts = select_ranges(raw.layer.feature_offsets, features);
  select_from(whole, features, parts, select_ranges(raw.layer.part_offsets, parts), raw);
}

// It shares the columns, and leaves out what is held by value and would be dear to copy.
RawLayer shallow_copy(RawLayer& raw) {
  std::vector<Field> fields = std::exchange(raw.layer.fields, {});
  std::vector<std::string> track_ids = std::exchange(raw.layer.track_ids, {});
  RawLayer copy = raw;
  raw.layer.fields = std::move(fields);
  raw.layer.track_ids = std::move(track_ids);
  return copy;
}

// Sets the offsets of the features that have these parts, which ascend, and returns those features.
BigVector<std::size_t> select_features_of(std::span<const std::size_t> parts, Layer& layer) {
  BigVector<std::size_t> features;
  Buffer<std::int64_t> offsets;
  for (std::size_t index = 0, feature = 0; index < parts.size(); ++index) {
    while (first_part(layer, feature + 1) <= parts[index]) ++feature;
    if (!features.empty() && features.back() == feature) continue;
    features.push_back(feature);
    offsets.push_back(static_cast<std::int64_t>(index));
  }
  offsets.push_back(std::ssize(parts));
  layer.feature_offsets = offsets.release();
  return features;
}

}  // namespace

Variety variety_of(const Layer& layer) {
  Variety variety{.multipoints = layer.kind == GeometryKind::kPoints &&
                                 std::ranges::adjacent_find(layer.feature_offsets,
                                                            [](std::int64_t first, std::int64_t end) {
                                                              return end - first > 1;
                                                            }) != layer.feature_offsets.end()};
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    (is_ring(layer.part_roles[part])         ? variety.rings
     : part_vertices(layer, part).size() > 1 ? variety.lines
                                             : variety.lone_vertices) = true;
  }
  return variety;
}

RawLayer concatenate(std::vector<RawLayer> raws, int threads) {
  if (raws.size() == 1) return std::move(raws[0]);
  const auto filled = std::ranges::find_if(raws, [](const RawLayer& raw) { return !raw.layer.fids.empty(); });
  const RawLayer& model = filled == raws.end() ? raws[0] : *filled;
  RawLayer joined;
  joined.layer.name = model.layer.name;
  joined.layer.kind = model.layer.kind;
  joined.layer.unit = model.layer.unit;
  joined.layer.has_fields_per_fix = model.layer.has_fields_per_fix;
  joined.track_source = model.track_source;
  joined.has_named = model.has_named;
  joined.layer.column_names = model.layer.column_names;
  joined.conditions = model.conditions;
  joined.first_fid = joined.end_fid = raws[0].first_fid;

  std::vector<Share> shares;
  Share next;
  for (RawLayer& raw : raws) {
    next.fid_shift = joined.end_fid - raw.first_fid;
    shares.push_back(next);
    join_records(joined, raw, next);
    next.vertex += raw.layer.vertices.size();
    next.part += raw.layer.part_roles.size();
    next.feature += raw.layer.feature_count();
  }
  join_track_names(joined, raws, shares);
  allocate_columns(joined, raws, next);
  run_tasks(raws.size(), threads, [&](std::size_t index) {
    const RawLayer raw = std::move(raws[index]);
    copy_structure(raw.layer, shares[index], joined.layer);
    copy_vertex_columns(raw, shares[index], joined);
  });
  return joined;
}

std::optional<RawLayer> join_ranges(std::vector<RawLayer> raws, int threads) {
  const auto model = std::ranges::find_if(raws, [](const RawLayer& raw) { return !raw.layer.fids.empty(); });
  const auto differs = [&](const RawLayer& raw) {
    return model == raws.end() ||
           (tells_kind(raw.layer, raw.layer.feature_count()) && raw.layer.kind != model->layer.kind);
  };
  if (raws.size() == 1) return std::move(raws[0]);
  if (std::ranges::any_of(raws, differs)) return std::nullopt;
  RawLayer joined = concatenate(std::move(raws), threads);
  if (joined.track_source == TrackSource::kSegments) {
    joined.track_names.resize(1);  // Each stretch began the file's single track anew.
    std::ranges::fill(joined.track_codes, 0);
  }
  return joined;
}

void keep_features(RawLayer& raw, std::span<const std::size_t> features) {
  select_whole(raw.layer, features, raw);
}

void keep_parts(RawLayer& raw, std::span<const std::size_t> parts) {
  const BigVector<std::size_t> features = select_features_of(parts, raw.layer);
  select_from(raw.layer, features, parts, select_ranges(raw.layer.part_offsets, parts), raw);
}

RawLayer select_features(RawLayer& raw, std::span<const std::size_t> features) {
  RawLayer selected = shallow_copy(raw);
  select_whole(raw.layer, features, selected);
  return selected;
}

RawLayer select_spans(RawLayer& raw, std::span<const VertexSpan> spans) {
  const Layer& whole = raw.layer;
  BigVector<std::size_t> parts, vertices;
  Buffer<std::int64_t> part_offsets, stored_part;
  Buffer<VertexIndex> stored_vertex;
  part_offsets.push_back(0);
  Locator locate(whole.lines());
  for (const VertexSpan& span : spans) {
    const Place place = locate(span.first);
    parts.push_back(first_part(whole, place.feature) + place.part);
    stored_part.push_back(place.part);
    for (std::int64_t vertex = span.first; vertex <= span.last; ++vertex) {
      vertices.push_back(vertex);
      stored_vertex.push_back(static_cast<VertexIndex>(place.vertex + vertex - span.first));
    }
    part_offsets.push_back(std::ssize(vertices));
  }
  RawLayer selected = shallow_copy(raw);
  Layer& layer = selected.layer;
  const BigVector<std::size_t> features = select_features_of(parts, layer);
  layer.part_offsets = part_offsets.release();
  select_from(whole, features, parts, vertices, selected);
  layer.stored_part = stored_part.release();
  if (whole.stored_vertex.empty()) layer.stored_vertex = stored_vertex.release();
  return selected;
}

}  // namespace geoarc::io
