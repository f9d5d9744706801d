#include "verbs/visit_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "columns.h"
#include "flat_line.h"
#include "geoarc/io/angles.h"

namespace geoarc::cli {
namespace {

using io::FieldType;

constexpr std::array kOriginNames = {"start", "outside", "zone"};

AlongArcs along(const VisitEnds& ends) { return {ends.vertex, ends.fraction}; }

// The vertex that ends the last arc of a visit.
std::int64_t end_of_arcs(const Visits& visits, std::size_t row) {
  return visits.exit.vertex[row] + (visits.exit.fraction[row] > 0 ? 1 : 0);
}

}  // namespace

LonLat output_position(const Job& job, std::int64_t vertex) {
  return io::in_unit(job.a().vertices[vertex], job.a().unit, job.sphere().unit);
}

std::vector<LonLat> piece_of(const Job& job, const Visits& visits, std::size_t row) {
  std::vector<LonLat> piece = {{.lon = visits.entry.lon[row], .lat = visits.entry.lat[row]}};
  for (std::int64_t vertex = visits.entry.vertex[row] + 1; vertex < end_of_arcs(visits, row); ++vertex) {
    piece.push_back(output_position(job, vertex));
  }
  piece.push_back({.lon = visits.exit.lon[row], .lat = visits.exit.lat[row]});
  piece.erase(std::unique(piece.begin(), piece.end()), piece.end());
  return piece;
}

io::Table visit_table(const Job& job, const Visits& visits, double edge_error_m) {
  io::Table table = job.table(visits.size());
  const FeatureAt line_at = features_of(job.a(), visits.entry.vertex);
  const FeatureAt zone_at = [&visits](std::size_t row) { return visits.zone[row]; };
  add_fid(table, "a_", job.a(), line_at);
  add_fid(table, "b_", job.b(), zone_at);
  table.add("visit", FieldType::kInteger64, [&visits](std::size_t row) { return visits.number[row]; });
  table.add("length", visits.length_m);
  table.add("entry_lon", visits.entry.lon);
  table.add("entry_lat", visits.entry.lat);
  table.add("exit_lon", visits.exit.lon);
  table.add("exit_lat", visits.exit.lat);
  table.add("entry_dist", visits.entry_dist_m);
  table.add("entry_from", FieldType::kText, [&visits](std::size_t row) {
    return kOriginNames.at(static_cast<std::size_t>(visits.entry_from[row]));
  });
  add_time(table, "entry_", job.a(), along(visits.entry));
  add_time(table, "exit_", job.a(), along(visits.exit));
  add_values(table, "entry_", job.a(), along(visits.entry));
  add_values(table, "exit_", job.a(), along(visits.exit));
  add_attributes(table, "a_", job.a(), line_at);
  add_attributes(table, "b_", job.b(), zone_at);
  const DensifyOptions options{.sphere = job.sphere(),
                               .tolerance_m = std::max(edge_error_m, 1e-10 * job.sphere().radius_m)};
  table.set_shapes(io::ShapeType::kLine, [&job, &visits, options](std::size_t row, io::Shape& shape) {
    add_flat_line(piece_of(job, visits, row), options, shape);
  });
  return table;
}

std::size_t count_on_long_steps(const Job& job, const Visits& visits) {
  const auto& steps = job.a().long_steps.arcs;
  std::size_t rows = 0;
  for (std::size_t row = 0; row < visits.size(); ++row) {
    const auto next = std::ranges::lower_bound(steps, visits.entry.vertex[row]);
    if (next != steps.end() && *next < end_of_arcs(visits, row)) ++rows;
  }
  return rows;
}

}  // namespace geoarc::cli
