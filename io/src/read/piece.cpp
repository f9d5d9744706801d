#include "read/piece.h"

#include <algorithm>
#include <unordered_map>

#include "read/buffer.h"
#include "read/fields.h"
#include "read/tasks.h"
#include "text.h"

namespace geoarc::io {
namespace {

// Where a piece's share of each joined column starts.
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

void join_records(Piece& joined, Piece& piece, const Share& share) {
  Layer& layer = joined.layer;
  for (Source source : piece.layer.sources) {
    source.first_feature += static_cast<std::int64_t>(share.feature);
    source.fid_shift += share.fid_shift;
    layer.sources.push_back(std::move(source));
  }
  for (Refusal refusal : piece.refusals) {
    refusal.fid += share.fid_shift;
    joined.refusals.push_back(std::move(refusal));
  }
  append_fields(layer.fields, share.feature, std::move(piece.layer.fields), piece.layer.feature_count());
  layer.has_times |= piece.layer.has_times;
  layer.has_z |= piece.layer.has_z;
  layer.has_m |= piece.layer.has_m;
  append_all(joined.remarks, piece.remarks);
  append_all(layer.notices, piece.layer.notices);
  append_all(layer.track_ids, piece.layer.track_ids);
  append_all(joined.skipped, piece.skipped);
  layer.omitted += piece.layer.omitted;
  joined.end_fid = piece.end_fid + share.fid_shift;
}

void join_track_names(Piece& joined, const std::vector<Piece>& pieces, std::vector<Share>& shares) {
  std::unordered_map<std::string, std::int64_t> codes;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    for (const std::string& name : pieces[index].track_names) {
      const auto next = static_cast<std::int64_t>(joined.track_names.size());
      const bool by_name = joined.track_source == TrackSource::kColumn;
      const std::int64_t code = by_name ? codes.try_emplace(name, next).first->second : next;
      if (code == next) joined.track_names.push_back(name);
      shares[index].track_codes.push_back(code);
    }
  }
}

void allocate_columns(Piece& joined, const std::vector<Piece>& pieces, const Share& total) {
  Layer& layer = joined.layer;
  layer.vertices = make_column<LonLat>(total.vertex);
  layer.part_offsets = make_column<std::int64_t>(total.part + 1);
  layer.part_offsets[total.part] = static_cast<std::int64_t>(total.vertex);
  layer.part_roles = make_column<PartRole>(total.part);
  layer.fids = make_column<std::int64_t>(total.feature);
  if (total.feature != total.part) {
    layer.feature_offsets = make_column<std::int64_t>(total.feature + 1);
    layer.feature_offsets[total.feature] = static_cast<std::int64_t>(total.part);
  }
  const auto match = [&]<class T>(Column<T>& column, const Column<T>& model) {
    if (column.empty() && !model.empty()) column = make_column<T>(total.vertex);
  };
  for (const Piece& piece : pieces) {
    match(layer.z, piece.layer.z);
    match(layer.m, piece.layer.m);
    match(layer.times_s, piece.layer.times_s);
    match(layer.stored_vertex, piece.layer.stored_vertex);
    match(joined.track_codes, piece.track_codes);
    for (const VertexValues& named : piece.layer.values) {
      if (find_values(layer, named.name) != nullptr) continue;
      layer.values.push_back({named.name, make_column<double>(total.vertex)});
    }
  }
}

void copy_structure(const Layer& from, const Share& share, const Layer& to) {
  std::ranges::copy(from.vertices, to.vertices.data() + share.vertex);
  std::ranges::copy(from.part_roles, to.part_roles.data() + share.part);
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
    if (to.feature_offsets.empty()) continue;
    to.feature_offsets[share.feature + feature] =
        static_cast<std::int64_t>(share.part + first_part(from, feature));
  }
}

void copy_vertex_columns(const Piece& piece, const Share& share, const Piece& joined) {
  const Layer& from = piece.layer;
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
  for (const VertexValues& named : to.values) copy(find_values(from, named.name), named.values);
  for (std::size_t v = 0; v < piece.track_codes.size(); ++v) {
    joined.track_codes[share.vertex + v] = share.track_codes[static_cast<std::size_t>(piece.track_codes[v])];
  }
}

// Keeps the elements that `keep` marks. An empty column stays so.
template <class T>
void compact(Column<T>& column, const BigVector<std::uint8_t>& keep) {
  Buffer<T> kept;
  for (std::size_t index = 0; index < column.size(); ++index) {
    if (keep[index] != 0) kept.push_back(column[index]);
  }
  column = kept.release();
}

// Drops the ranges of `offsets` that `keep` does not mark, and returns the marks for their elements.
BigVector<std::uint8_t> compact_offsets(Column<std::int64_t>& offsets, const BigVector<std::uint8_t>& keep) {
  if (offsets.empty()) return keep;
  BigVector<std::uint8_t> keep_elements;
  Buffer<std::int64_t> kept;
  kept.push_back(0);
  for (std::size_t range = 0; range < keep.size(); ++range) {
    keep_elements.resize(static_cast<std::size_t>(offsets[range + 1]), keep[range]);
    if (keep[range] != 0) kept.push_back(kept[kept.size() - 1] + offsets[range + 1] - offsets[range]);
  }
  offsets = kept.release();
  return keep_elements;
}

}  // namespace

Variety variety_of(const Layer& layer) {
  Variety variety{.multipoints =
                      layer.kind == GeometryKind::kPoints && layer.vertices.size() > layer.feature_count()};
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    (is_ring(layer.part_roles[part])         ? variety.rings
     : part_vertices(layer, part).size() > 1 ? variety.lines
                                             : variety.lone_vertices) = true;
  }
  return variety;
}

Piece concatenate(std::vector<Piece> pieces, int threads) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  const auto filled =
      std::ranges::find_if(pieces, [](const Piece& piece) { return !piece.layer.fids.empty(); });
  const Piece& model = filled == pieces.end() ? pieces[0] : *filled;
  Piece joined;
  joined.layer.name = model.layer.name;
  joined.layer.kind = model.layer.kind;
  joined.layer.unit = model.layer.unit;
  joined.track_source = model.track_source;
  joined.has_named = model.has_named;
  joined.column_names = model.column_names;
  joined.is_filtered = model.is_filtered;
  joined.lacked_in_where = model.lacked_in_where;
  joined.first_fid = joined.end_fid = pieces[0].first_fid;

  std::vector<Share> shares;
  Share next;
  for (Piece& piece : pieces) {
    next.fid_shift = joined.end_fid - piece.first_fid;
    shares.push_back(next);
    join_records(joined, piece, next);
    next.vertex += piece.layer.vertices.size();
    next.part += piece.layer.part_roles.size();
    next.feature += piece.layer.feature_count();
  }
  join_track_names(joined, pieces, shares);
  allocate_columns(joined, pieces, next);
  run_tasks(pieces.size(), threads, [&](std::size_t index) {
    const Piece piece = std::move(pieces[index]);
    copy_structure(piece.layer, shares[index], joined.layer);
    copy_vertex_columns(piece, shares[index], joined);
  });
  return joined;
}

std::optional<Piece> join_stretches(std::vector<Piece> pieces, int threads) {
  const auto model =
      std::ranges::find_if(pieces, [](const Piece& piece) { return !piece.layer.fids.empty(); });
  const auto differs = [&](const Piece& piece) {
    return model == pieces.end() ||
           (tells_kind(piece.layer, piece.layer.feature_count()) && piece.layer.kind != model->layer.kind);
  };
  if (pieces.size() == 1) return std::move(pieces[0]);
  if (std::ranges::any_of(pieces, differs)) return std::nullopt;
  Piece joined = concatenate(std::move(pieces), threads);
  if (joined.track_source == TrackSource::kSegments) {
    joined.track_names.resize(1);  // Each stretch began the file's single track anew.
    std::ranges::fill(joined.track_codes, 0);
  }
  return joined;
}

void keep_features(Piece& piece, const BigVector<std::uint8_t>& keep) {
  Layer& layer = piece.layer;
  const BigVector<std::uint8_t> keep_parts = compact_offsets(layer.feature_offsets, keep);
  const BigVector<std::uint8_t> keep_vertices = compact_offsets(layer.part_offsets, keep_parts);
  compact(layer.fids, keep);
  compact(layer.part_roles, keep_parts);
  compact(layer.vertices, keep_vertices);
  compact(layer.stored_vertex, keep_vertices);
  compact(piece.track_codes, keep_vertices);
  for_each_vertex_column(layer, [&](Column<double>& column) { compact(column, keep_vertices); });

  BigVector<std::size_t> rows;
  std::vector<std::string> track_ids;
  for (std::size_t feature = 0; feature < keep.size(); ++feature) {
    if (keep[feature] == 0) continue;
    rows.push_back(feature);
    if (!layer.track_ids.empty()) track_ids.push_back(std::move(layer.track_ids[feature]));
  }
  layer.track_ids = std::move(track_ids);
  for (Field& field : layer.fields) field = select_rows(field, rows);
  for (Source& source : layer.sources) {
    source.first_feature =
        std::ranges::lower_bound(rows, static_cast<std::size_t>(source.first_feature)) - rows.begin();
  }
}

}  // namespace geoarc::io
