#include "engine/src/verbs/common/contacts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/src/table/angles.h"
#include "geoarc/arc.h"

namespace geoarc::verbs {
namespace {

using io::Cell;

constexpr double kNoiseM = 0.001;

void add_overlap_ends(io::Table& table, const Contacts& contacts) {
  table.add_group({{"end_lon"}, {"end_lat"}, {"length"}}, [&contacts](std::size_t row, Cell* cells) {
    if (contacts.kind[row] != ContactKind::kOverlap) return;
    const Overlaps& overlaps = contacts.overlaps;
    const std::size_t overlap = std::ranges::lower_bound(overlaps.row, row) - overlaps.row.begin();
    cells[0] = overlaps.end_lon[overlap];
    cells[1] = overlaps.end_lat[overlap];
    cells[2] = overlaps.length_m[overlap];
  });
}

void add_measures(io::Table& table, const Measures& measures) {
  table.add("a_dist", measures.a_dist_m);
  table.add("b_dist", measures.b_dist_m);
  table.add("a_azimuth", measures.a_azimuth);
  table.add("b_azimuth", measures.b_azimuth);
  table.add("angle", measures.angle);
  table.add("direction", io::FieldType::kInteger, [&measures](std::size_t row) {
    return measures.direction[row] == 0 ? Cell() : Cell(measures.direction[row]);
  });
}

void add_z_and_m(io::Table& table, const std::string& prefix, const io::Layer& layer, const Places& places) {
  if (layer.has_z) add_interpolated(table, prefix + "z", layer.z, places);
  if (layer.has_m) add_interpolated(table, prefix + "m", layer.m, places);
}

// Each overlap's stretch of A, from its start to its end.
LineAt overlap_lines(const io::Layer& layer, const Sphere& sphere, const Contacts& contacts) {
  return [&layer, sphere, &contacts](std::size_t overlap, std::vector<LonLat>& line) {
    const Overlaps& overlaps = contacts.overlaps;
    const std::size_t row = overlaps.row[overlap];
    const LonLat start{contacts.lon[row], contacts.lat[row]};
    const LonLat end{overlaps.end_lon[overlap], overlaps.end_lat[overlap]};
    const std::int64_t first = contacts.a_vertex[row];
    const std::int64_t last = overlaps.a_last[overlap];
    const std::size_t before = line.size();
    line.push_back(start);
    const auto add_vertices = [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t vertex = from; vertex <= to; ++vertex) {
        const LonLat at = io::in_unit(layer.vertices[vertex], layer.unit, sphere.unit);
        if (at != line.back()) line.push_back(at);
      }
    };
    // One that ends on the arc where it starts has gone round the ring if it is longer than the direct way.
    if (last < first ||
        (last == first && overlaps.length_m[overlap] > distance(start, end, sphere) * (1 + 1e-6) + 1e-6)) {
      const std::int64_t* part_end = std::ranges::upper_bound(layer.part_offsets, first);
      add_vertices(first + 1, *part_end - 1);
      add_vertices(part_end[-1] + 1, last);
    } else {
      add_vertices(first + 1, last);
    }
    if (line.size() == before + 1 || line.back() != end) line.push_back(end);
  };
}

io::MapResult drawing_of_points(const Contacts& contacts, ContactKind kind) {
  return {std::string(kKindNames.at(static_cast<std::size_t>(kind))), contacts.size(),
          [&contacts, kind](std::size_t row, io::Shape& shape) {
            if (contacts.kind[row] == kind)
              shape.add(io::PartRole::kPoint, std::array{LonLat{contacts.lon[row], contacts.lat[row]}});
          }};
}

// The ends of the arc, and also the vertex before if the line crosses at the arc's start.
std::span<const LonLat> vertices_around(const io::Layer& layer, std::int64_t arc, LonLat crossing) {
  const bool has_before =
      layer.vertices[arc] == crossing && !std::ranges::binary_search(layer.part_offsets, arc);
  return {layer.vertices.data() + (has_before ? arc - 1 : arc), layer.vertices.data() + arc + 2};
}

bool looks_like_noise(const io::Layer& a, const io::Layer& b, const Contacts& contacts, std::size_t row) {
  const double noise = io::in_unit(kNoiseM / a.radius_m, AngleUnit::kRadians, a.unit);
  const LonLat crossing{contacts.lon[row], contacts.lat[row]};
  for (const LonLat& end : vertices_around(a, contacts.a_vertex[row], crossing)) {
    for (const LonLat& stored : vertices_around(b, contacts.b_vertex[row], crossing)) {
      const LonLat other = io::in_unit(stored, b.unit, a.unit);
      if (std::abs(other.lat - end.lat) > noise) continue;
      const double gap_m = distance(end, other, {.radius_m = a.radius_m, .unit = a.unit});
      if (gap_m > 0 && gap_m <= kNoiseM) return true;
    }
  }
  return false;
}

}  // namespace

void declare_contact_options(Options& options, IntersectOptions& query) {
  options.add({"kind", "LIST", "Keep only these of cross,touch,overlap. Default: all", Arity::kList,
               [&query](Values kinds, Side) {
                 const std::array flags = {&query.cross, &query.touch, &query.overlap};
                 const bool is_all = kinds.size() == 1 && kinds[0] == "all";
                 for (bool* flag : flags) *flag = is_all;
                 for (const std::string& kind : kinds.subspan(is_all ? 1 : 0))
                   *flags.at(parse_choice(kind, "cross|touch|overlap")) = true;
               }});
  options.choice("pairs", "all|between|within",
                 "With one input: contacts between different features, or within one. Default: all",
                 query.pairs);
}

void check_contact_options(const Settings& settings, const IntersectOptions& query) {
  if (settings.inputs.size() > 1 && query.pairs != Pairs::kAll)
    throw UsageError("--pairs is for a single input");
}

ResultBatch contact_rows(const Inputs& inputs, const Contacts& found, bool with_measures,
                         std::optional<double> edge_error_m) {
  const io::Layer& a = inputs.a();
  const io::Layer& b = inputs.b();
  io::Table table = inputs.table(found.size());
  const Contacts& contacts = table.keep(found);
  const Places on_a{contacts.a_vertex, contacts.measures.a_fraction};
  const Places on_b{contacts.b_vertex, contacts.measures.b_fraction};
  const FeatureAt a_feature = features_of(a, contacts.a_vertex);
  const FeatureAt b_feature = features_of(b, contacts.b_vertex);
  table.add_choice("kind", contacts.kind, kKindNames);
  add_place(table, "a_", a, contacts.a_vertex);
  add_place(table, "b_", b, contacts.b_vertex);
  table.add("lon", contacts.lon);
  table.add("lat", contacts.lat);
  add_overlap_ends(table, contacts);
  if (with_measures) {
    add_measures(table, contacts.measures);
    add_z_and_m(table, "a_", a, on_a);
    add_z_and_m(table, "b_", b, on_b);
  }
  add_times_and_values(table, a, on_a, b, on_b);
  add_attributes(table, "a_", a, a_feature, contacts.a_vertex);
  add_attributes(table, "b_", b, b_feature, contacts.b_vertex);
  const LineAt lines = overlap_lines(a, inputs.sphere, contacts);
  if (edge_error_m) {
    set_flat_lines(table, inputs.sphere, *edge_error_m, lines);
    table.wkt_in_csv = true;
  } else {
    table.set_points(contacts.lon, contacts.lat);
  }
  return {.rows = std::move(table),
          .feature_at = a_feature,
          .drawings = {drawing_of_points(contacts, ContactKind::kCross),
                       drawing_of_points(contacts, ContactKind::kTouch),
                       drawing_of_lines("overlap", contacts.overlaps.size(), lines)}};
}

void ContactTotals::add(const Inputs& inputs, const Contacts& contacts, bool seeks_noise) {
  const io::Layer& a = inputs.a();
  const io::Layer& b = inputs.b();
  const auto for_each_crossing = [&](const auto& visit) {
    for (std::size_t row = 0; row < contacts.size(); ++row) {
      if (contacts.kind[row] == ContactKind::kCross) visit(row);
    }
  };
  const auto crossings = static_cast<std::uint64_t>(std::ranges::count(contacts.kind, ContactKind::kCross));
  const std::uint64_t overlaps = contacts.overlaps.size();
  counts += {.cross = crossings, .touch = contacts.size() - crossings - overlaps, .overlap = overlaps};
  if (seeks_noise)
    for_each_crossing([&](std::size_t row) { like_noise += looks_like_noise(a, b, contacts, row) ? 1 : 0; });

  differences.resize(a.values.size());
  for (std::size_t column = 0; column < a.values.size(); ++column) {
    const auto of_b = std::ranges::find(b.values, a.values[column].name, &io::VertexValues::name);
    if (of_b == b.values.end()) continue;
    for_each_crossing([&, &totals = differences[column]](std::size_t row) {
      const double difference =
          interpolate(of_b->values, contacts.b_vertex[row], contacts.measures.b_fraction[row]) -
          interpolate(a.values[column].values, contacts.a_vertex[row], contacts.measures.a_fraction[row]);
      if (std::isnan(difference)) return;
      ++totals.count;
      totals.sum += difference;
      totals.sum_of_squares += difference * difference;
    });
  }
}

void ContactTotals::report(const Inputs& inputs, const IntersectOptions& query, Sink& sink) const {
  const std::array is_sought = {query.cross, query.touch, query.overlap && query.min_angle == 0};
  const std::array found = {counts.cross, counts.touch, counts.overlap};
  std::string line = counted(counts.cross + counts.touch + counts.overlap, "contact");
  const char* separator = ": ";
  for (std::size_t kind = 0; kind < found.size(); ++kind) {
    if (is_sought.at(kind))
      line += fmt::format("{}{} {}", std::exchange(separator, ", "), grouped(found.at(kind)),
                          kKindNames.at(kind));
  }
  sink.report(is_sought == std::array{true, true, true} ? line : line + " (other kinds were left out)");
  for (std::size_t column = 0; column < differences.size(); ++column) {
    const Differences& of = differences[column];
    if (of.count == 0) continue;
    const auto count = static_cast<double>(of.count);
    sink.report(fmt::format("b_{0} less a_{0} at {1}: mean {2:.4g}, RMS {3:.4g}",
                            inputs.a().values[column].name, counted(of.count, "crossing"),
                            of.sum.value() / count, std::sqrt(of.sum_of_squares.value() / count)));
  }
  if (like_noise == 0) return;
  sink.report(
      fmt::format("Like rounding noise: {0} of arcs with ends under {1} m apart. --snap {1} joins those ends",
                  counted(like_noise, "crossing"), kNoiseM));
}

}  // namespace geoarc::verbs
