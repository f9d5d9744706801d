#include "geoarc/nearest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "columns.h"
#include "geoarc/io/angles.h"
#include "geoarc/io/no_geometry.h"
#include "job.h"
#include "options.h"
#include "verbs.h"

namespace geoarc::cli {
namespace {

using io::Cell;
using io::FieldType;

static_assert(kNothingInReach == kNoVertex);

constexpr const char* kColumns =
    "a_fid, b_fid, b_part, b_arc, distance in metres, lon and lat of the nearest place on the arc, b_dist in "
    "metres along the feature, and side (+1 left, -1 right).";

std::vector<VerbInput> points_and_lines() {
  return {{.name = "POINTS", .help = "Points", .wanted = io::Wanted::kPoints},
          {.name = "LINES",
           .help = "Lines, tracks, points, or polygons, which are measured to their rings",
           .wanted = io::Wanted::kLinesOrPoints}};
}

void add_of_points(io::Table& table, const std::string& name, FieldType type, std::span<const double> values,
                   const Feet& feet) {
  table.add(name, type, [values, &feet](std::size_t row) { return values[feet.point[row]]; });
}

void add_times_and_values(io::Table& table, const Job& job, const Feet& feet) {
  const AlongArcs along{feet.b_vertex, feet.b_fraction};
  if (job.a().has_times) add_of_points(table, "a_time", FieldType::kDateTime, job.a().times_s, feet);
  add_time(table, "b_", job.b(), along);
  if (job.a().has_times && job.b().has_times) {
    table.add("dt", FieldType::kReal, [&job, &feet, along](std::size_t row) {
      return along.interpolate(job.b().times_s, row) - job.a().times_s[feet.point[row]];
    });
  }
  for (const io::VertexValues& column : job.a().values) {
    add_of_points(table, "a_" + column.name, FieldType::kReal, column.values, feet);
  }
  add_values(table, "b_", job.b(), along);
}

io::Table feet_table(const Job& job, const Feet& feet) {
  io::Table table = job.table(feet.size());
  const FeatureAt a_feature = features_of(job.a(), feet.point);
  add_fid(table, "a_", job.a(), a_feature);
  add_place(table, "b_", job.b(), feet.b_vertex);
  table.add("distance", feet.distance_m);
  table.add("lon", feet.lon);
  table.add("lat", feet.lat);
  table.add("b_dist", feet.b_dist_m);
  table.add("side", FieldType::kInteger, [&feet](std::size_t row) {
    return feet.b_vertex[row] == kNothingInReach ? Cell() : Cell(feet.side[row]);
  });
  add_times_and_values(table, job, feet);
  add_attributes(table, "a_", job.a(), a_feature);
  add_attributes(table, "b_", job.b(), features_of(job.b(), feet.b_vertex));
  table.set_points(feet.lon, feet.lat);
  return table;
}

struct FeetTally {
  std::size_t in_reach = 0;  // Points.
  double least_m = std::numeric_limits<double>::infinity();
  double greatest_m = 0;

  FeetTally& operator+=(const FeetTally& more) {
    return *this = {in_reach + more.in_reach, std::min(least_m, more.least_m),
                    std::max(greatest_m, more.greatest_m)};
  }

  void add(const Feet& feet) {
    for (std::size_t row = 0; row < feet.size(); ++row) {
      if (feet.b_vertex[row] == kNothingInReach) continue;
      if (row == 0 || feet.point[row] != feet.point[row - 1]) ++in_reach;
      least_m = std::min(least_m, feet.distance_m[row]);
      greatest_m = std::max(greatest_m, feet.distance_m[row]);
    }
  }
};

void summarise(Job& job, const FeetTally& tally, double reach_m) {
  const auto& [in_reach, least_m, greatest_m] = tally;
  if (std::isfinite(reach_m)) {
    job.summary().add(fmt::format("Within {} m: {} of {}", reach_m, grouped(in_reach),
                                  counted(job.a_size().vertices, "point")));
  }
  if (in_reach > 0) job.summary().add(fmt::format("Distances: from {:.9g} to {:.9g} m", least_m, greatest_m));
  if (std::ranges::count(job.b().part_roles, io::PartRole::kOuterRing) > 0) {
    job.summary().add(
        "Distances to polygons are to their rings, inner borders too: a point inside is not at 0");
  }
}

void draw(Job& job, const Feet& feet) {
  const auto foot_of = [&](std::size_t row) { return LonLat{.lon = feet.lon[row], .lat = feet.lat[row]}; };
  const auto add_way = [&](std::size_t row, io::Shape& shape) {
    if (feet.b_vertex[row] == kNothingInReach) return;
    const LonLat point = io::in_unit(job.a().vertices[feet.point[row]], job.a().unit, job.sphere().unit);
    shape.add(io::PartRole::kLine, std::array{point, foot_of(row)});
  };
  const auto add_foot = [&](std::size_t row, io::Shape& shape) {
    if (feet.b_vertex[row] != kNothingInReach) shape.add(io::PartRole::kPoint, std::array{foot_of(row)});
  };
  job.draw({{.label = "shortest way", .rows = feet.size(), .fill_shape = add_way},
            {.label = "nearest place", .rows = feet.size(), .fill_shape = add_foot}});
}

// `search` is nearest() or on_arc().
void write_feet(Job& job, double reach_m, const std::function<void(Engine&, const Stream<Feet>&)>& search) {
  FeetTally tally;
  const auto take = [&](const Feet& feet, const FeatureRange& points) {
    tally.add(feet);
    draw(job, feet);
    job.write(feet_table(job, feet), points);
  };
  job.stream([&](Engine& engine, const Shares& shares) { search(engine, {take, shares}); });
  job.gather(tally);
  summarise(job, tally, reach_m);
}

class Nearest final : public Verb {
 public:
  VerbInfo info() const override {
    return {.name = "nearest",
            .purpose = "Find each point's nearest line, and the place on it",
            .details = std::string("One row for each point: ") + kColumns,
            .example = "geoarc nearest ships.csv coast.shp --within 12nmi --fields name --map ships.png",
            .inputs = points_and_lines(),
            .has_map = true};
  }

  void declare(Options& options) override {
    options.number("--within", "LENGTH",
                   "Look no further than this. A point with nothing in reach gets empty cells. Default: any",
                   query_.within_m, parse_length_m);
  }

  void run(Job& job) override {
    if (std::isfinite(query_.within_m)) io::check_takes_rows_without_geometry(job.settings().output);
    job.read();
    query_.sphere = job.sphere();
    write_feet(job, query_.within_m, [&](Engine& engine, const Stream<Feet>& rows) {
      nearest(engine, job.a().points(), job.searched_b(), query_, rows);
    });
  }

 private:
  NearestOptions query_{.measures = true};
};

class OnArc final : public Verb {
 public:
  VerbInfo info() const override {
    return {
        .name = "on-arc",
        .purpose = "Find the lines that each point lies on",
        .details = std::string("One row for each point and each feature within the tolerance: ") + kColumns,
        .example = "geoarc on-arc gauges.csv rivers.gpkg --tolerance 5m",
        .inputs = points_and_lines()};
  }

  void declare(Options& options) override {
    options.number("--tolerance", "LENGTH", "How far from a feature a point may be. Default: 0.001 m",
                   query_.tolerance_m, parse_length_m);
  }

  void run(Job& job) override {
    job.read();
    query_.sphere = job.sphere();
    write_feet(job, query_.tolerance_m, [&](Engine& engine, const Stream<Feet>& rows) {
      on_arc(engine, job.a().points(), job.searched_b(), query_, rows);
    });
  }

 private:
  OnArcOptions query_{.measures = true};
};

}  // namespace

std::unique_ptr<Verb> make_nearest() { return std::make_unique<Nearest>(); }
std::unique_ptr<Verb> make_on_arc() { return std::make_unique<OnArc>(); }

}  // namespace geoarc::cli
