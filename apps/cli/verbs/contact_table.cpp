#include "verbs/contact_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "columns.h"
#include "geoarc/io/angles.h"
#include "values.h"

namespace geoarc::cli {
namespace {

using io::Cell;
using io::FieldType;

AlongArcs along_a(const Contacts& contacts) { return {contacts.a_vertex, contacts.measures.a_fraction}; }
AlongArcs along_b(const Contacts& contacts) { return {contacts.b_vertex, contacts.measures.b_fraction}; }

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

void add_measures(io::Table& table, const Job& job, const Contacts& contacts) {
  const Measures& measures = contacts.measures;
  table.add("a_dist", measures.a_dist_m);
  table.add("b_dist", measures.b_dist_m);
  table.add("a_azimuth", measures.a_azimuth);
  table.add("b_azimuth", measures.b_azimuth);
  table.add("angle", measures.angle);
  table.add("direction", FieldType::kInteger, [&measures](std::size_t row) {
    return measures.direction[row] == 0 ? Cell() : Cell(measures.direction[row]);
  });
  if (job.a().has_z) add_interpolated(table, "a_z", job.a().z, along_a(contacts));
  if (job.a().has_m) add_interpolated(table, "a_m", job.a().m, along_a(contacts));
  if (job.b().has_z) add_interpolated(table, "b_z", job.b().z, along_b(contacts));
  if (job.b().has_m) add_interpolated(table, "b_m", job.b().m, along_b(contacts));
}

void add_times(io::Table& table, const Job& job, const Contacts& contacts) {
  add_time(table, "a_", job.a(), along_a(contacts));
  add_time(table, "b_", job.b(), along_b(contacts));
  if (!job.a().has_times || !job.b().has_times) return;
  table.add("dt", FieldType::kReal, [&job, &contacts](std::size_t row) {
    return along_b(contacts).interpolate(job.b().times_s, row) -
           along_a(contacts).interpolate(job.a().times_s, row);
  });
}

// The haversine formula, all in radians.
double direct_angle(LonLat start, LonLat end) {
  const double north = std::sin((end.lat - start.lat) / 2);
  const double east = std::sin((end.lon - start.lon) / 2);
  return 2 * std::asin(std::sqrt(north * north + std::cos(start.lat) * std::cos(end.lat) * east * east));
}

}  // namespace

void select_kinds(const std::string& list, IntersectOptions& query) {
  if (list == "all") return;
  const std::array flags = {&query.cross, &query.touch, &query.overlap};
  for (bool* flag : flags) *flag = false;
  for (const std::string& kind : parse_list(list))
    *flags.at(parse_choice(kind, "cross|touch|overlap")) = true;
}

io::Table contact_table(const Job& job, const Contacts& contacts, bool with_measures) {
  io::Table table = job.table(contacts.size());
  table.add("kind", FieldType::kText, [&contacts](std::size_t row) {
    return kKindNames[static_cast<std::size_t>(contacts.kind[row])];
  });
  add_place(table, "a_", job.a(), contacts.a_vertex);
  add_place(table, "b_", job.b(), contacts.b_vertex);
  table.add("lon", contacts.lon);
  table.add("lat", contacts.lat);
  add_overlap_ends(table, contacts);
  if (with_measures) add_measures(table, job, contacts);
  add_times(table, job, contacts);
  add_values(table, "a_", job.a(), along_a(contacts));
  add_values(table, "b_", job.b(), along_b(contacts));
  add_attributes(table, "a_", job.a(), features_of(job.a(), contacts.a_vertex));
  add_attributes(table, "b_", job.b(), features_of(job.b(), contacts.b_vertex));
  table.set_points(contacts.lon, contacts.lat);
  return table;
}

std::vector<LonLat> overlap_line(const Job& job, const Contacts& contacts, std::size_t overlap) {
  const io::Layer& layer = job.a();
  const Sphere sphere = job.sphere();
  const Overlaps& overlaps = contacts.overlaps;
  const std::size_t row = overlaps.row[overlap];
  const LonLat start{.lon = contacts.lon[row], .lat = contacts.lat[row]};
  const LonLat end{.lon = overlaps.end_lon[overlap], .lat = overlaps.end_lat[overlap]};
  const std::int64_t first = contacts.a_vertex[row];
  const std::int64_t last = overlaps.a_last[overlap];

  std::vector<LonLat> line = {start};
  const auto add_vertices = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t vertex = from; vertex <= to; ++vertex) {
      line.push_back(io::in_unit(layer.vertices[vertex], layer.unit, sphere.unit));
    }
  };
  // One that ends on the arc where it starts has gone round the ring if it is longer than the direct way.
  const double direct_m = sphere.radius_m * direct_angle(io::in_unit(start, sphere.unit, AngleUnit::kRadians),
                                                         io::in_unit(end, sphere.unit, AngleUnit::kRadians));
  const bool goes_round = last == first && overlaps.length_m[overlap] > direct_m * (1 + 1e-6) + 1e-6;
  if (last < first || goes_round) {
    const std::int64_t* part_end = std::ranges::upper_bound(layer.part_offsets, first);
    add_vertices(first + 1, *part_end - 1);
    add_vertices(part_end[-1] + 1, last);
  } else {
    add_vertices(first + 1, last);
  }
  line.erase(std::unique(line.begin(), line.end()), line.end());
  if (line.size() == 1 || line.back() != end) line.push_back(end);
  return line;
}

}  // namespace geoarc::cli
