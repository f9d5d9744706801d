#include "geoarc/clip.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "columns.h"
#include "geoarc/io/no_geometry.h"
#include "job.h"
#include "options.h"
#include "verbs.h"
#include "verbs/visit_table.h"

namespace geoarc::cli {
namespace {

using io::FieldType;

void note_ring_crossings(Job& job, const Contacts& crossings) {
  constexpr std::size_t kMostListed = 5;
  Locator locate(job.b().lines());
  std::size_t rings = 0;
  Place last{.feature = -1};
  for (std::size_t row = 0; row < crossings.size(); ++row) {
    const Place place = locate(crossings.a_vertex[row]);
    if (place.feature == last.feature && place.part == last.part) continue;
    last = place;
    if (++rings > kMostListed) continue;
    job.summary().add_notice(fmt::format("{}: the ring crosses itself at {:.9g}, {:.9g}",
                                         job.b().describe(place), crossings.lon[row], crossings.lat[row]));
  }
  if (rings <= kMostListed) return;
  job.summary().add_notice(
      fmt::format("{}: {} in all cross themselves. `geoarc intersect --pairs within` lists every place",
                  job.b().name, counted(rings, "ring")));
}

// The zones are checked after the main call, which names the right input if it refuses one.
void stream_and_check_rings(Job& job, const Job::SharedWork& work) {
  job.want_shares_of(30 * job.b().vertices.size());  // Each indexes the zones again.
  job.stream(work);
  if (!job.is_first_rank()) return;
  Engine engine({.device = Device::kCpu, .threads = job.settings().engine.threads});
  note_ring_crossings(job, ring_crossings(engine, job.b().polygons(), job.sphere()));
}

void write_totals(Job& job, std::span<const std::uint64_t> visits, std::span<const double> length_m) {
  io::Table table = job.table(visits.size());
  add_fid(table, "b_", job.b(), same_row);
  table.add("visits", FieldType::kInteger64, [visits](std::size_t zone) { return visits[zone]; });
  table.add("length", length_m);
  add_attributes(table, "b_", job.b(), same_row);
  job.write(table);
}

std::string as_length(double metres) {
  if (metres < 1000) return fmt::format("{:.6g} m", metres);
  const auto whole = static_cast<std::uint64_t>(std::min(metres + 0.5, 1e19));
  return fmt::format("{}.{:03} km", grouped(whole / 1000), whole % 1000);
}

template <class T>
Column<T> column_of(std::vector<T> values) {
  const auto held = std::make_shared<std::vector<T>>(std::move(values));
  return {std::shared_ptr<void>(held, held->data()), held->size()};
}

void gather(const Job& job, ZoneTotals& totals) {
  const auto to_bytes = [&] {
    std::string bytes;
    io::put_array(bytes, totals.visits);
    io::put_array(bytes, totals.length_m);
    io::put_array(bytes, totals.rest_m);
    return bytes + io::bytes_of(totals.in_several_m) + io::bytes_of(totals.in_none_m);
  };
  job.gather(to_bytes, [&](std::string_view bytes) {
    io::ByteReader more(bytes);
    totals += {column_of(more.array<std::uint64_t>()), column_of(more.array<double>()),
               column_of(more.array<double>()), more.value<Total>(), more.value<Total>()};
  });
}

void summarise(Job& job, const ZoneTotals& totals, std::size_t on_long_steps) {
  const std::uint64_t visits = std::reduce(totals.visits.begin(), totals.visits.end());
  const std::size_t visited = totals.visits.size() - std::ranges::count(totals.visits, 0U);
  job.summary().add(
      fmt::format("{} to {} of {}, {} in all", counted(visits, "visit"), grouped(visited),
                  counted(totals.visits.size(), "zone"),
                  as_length(std::accumulate(totals.length_m.begin(), totals.length_m.end(), 0.0))));
  job.summary().add(fmt::format("Of the lines, {} lie in several zones and {} in none",
                                as_length(totals.in_several_m.value()), as_length(totals.in_none_m.value())));
  if (!job.a().long_steps.are_in_input()) return;
  job.summary().add(
      fmt::format("On the tracks' long steps: {} of {}", grouped(on_long_steps), counted(visits, "visit")));
}

struct PointTally {
  std::vector<std::uint64_t> of_zone;
  std::size_t in_some = 0, in_several = 0;

  void add(const PointsInZones& held) {
    for (std::size_t row = 0; row < held.size(); ++row) {
      ++of_zone[held.zone[row]];
      if (row > 0 && held.point[row - 1] == held.point[row]) continue;
      ++in_some;
      if (row + 1 < held.size() && held.point[row + 1] == held.point[row]) ++in_several;
    }
  }
};

void gather(const Job& job, PointTally& tally) {
  job.gather(tally.in_some);
  job.gather(tally.in_several);
  const auto to_bytes = [&] {
    std::string bytes;
    io::put_array(bytes, tally.of_zone);
    return bytes;
  };
  job.gather(to_bytes, [&](std::string_view bytes) {
    std::ranges::transform(tally.of_zone, io::ByteReader(bytes).array<std::uint64_t>(), tally.of_zone.begin(),
                           std::plus());
  });
}

void summarise(Job& job, const PointTally& tally) {
  const std::size_t points = job.a_size().vertices;
  job.summary().add(fmt::format("Of {}, {} in one zone, {} in several and {} in none",
                                counted(points, "point"), grouped(tally.in_some - tally.in_several),
                                grouped(tally.in_several), grouped(points - tally.in_some)));
}

class Clip final : public Verb {
 public:
  VerbInfo info() const override {
    return {
        .name = "clip",
        .purpose = "Follow lines through zones, or find the zones of points",
        .details =
            "For lines, one row for each visit to a zone: a_fid, b_fid, visit, length in metres, entry_lon, "
            "entry_lat, exit_lon, exit_lat, entry_dist and entry_from, with the piece of line as geometry. "
            "For points, one row for each zone that holds the point: a_fid, b_fid.",
        .example = "geoarc clip routes.shp airspace.geojson --b-edges linear --b-fields id -o visits.gpkg",
        .inputs = {{.name = "A", .help = "Lines, tracks or points", .wanted = io::Wanted::kLinesOrPoints},
                   {.name = "ZONES", .help = "Polygons", .wanted = io::Wanted::kPolygons}},
        .has_map = true};
  }

  void declare(Options& options) override {
    options.flag("--total", "Write one row for each zone: b_fid, visits and length in metres", totals_only_);
  }

  void run(Job& job) override {
    if (totals_only_) io::check_takes_rows_without_geometry(job.settings().output);
    job.read();
    if (job.a().kind == io::GeometryKind::kPoints) {
      clip_points(job);
    } else {
      clip_lines(job);
    }
  }

 private:
  void clip_lines(Job& job) const {
    ZoneTotals totals;
    std::size_t on_long_steps = 0;
    const auto take = [&](const Visits& visits, const FeatureRange& features) {
      totals += visits.totals;
      on_long_steps += count_on_long_steps(job, visits);
      const auto piece = [&](std::size_t row, io::Shape& shape) {
        shape.add(io::PartRole::kLine, piece_of(job, visits, row));
      };
      job.draw({{.label = "visit", .rows = visits.size(), .fill_shape = piece}});
      if (!totals_only_)
        job.write(visit_table(job, visits, job.settings().inputs[0].options.edge_error_m), features);
    };
    stream_and_check_rings(job, [&](Engine& engine, const Shares& shares) {
      clip(engine, job.a().lines(), job.b().polygons(), job.sphere(), {take, shares});
    });
    gather(job, totals);
    job.gather(on_long_steps);
    summarise(job, totals, on_long_steps);
    if (totals_only_) write_totals(job, totals.visits, totals.length_m);
  }

  void clip_points(Job& job) const {
    PointTally tally{.of_zone = std::vector<std::uint64_t>(job.b().feature_count())};
    const auto take = [&](const PointsInZones& held, const FeatureRange& points) {
      tally.add(held);
      write_points(job, held, points);
    };
    stream_and_check_rings(job, [&](Engine& engine, const Shares& shares) {
      clip(engine, job.a().points(), job.b().polygons(), {take, shares});
    });
    gather(job, tally);
    summarise(job, tally);
    if (totals_only_) write_totals(job, tally.of_zone, std::vector<double>(tally.of_zone.size()));
  }

  void write_points(Job& job, const PointsInZones& held, const FeatureRange& points) const {
    const auto point = [&](std::size_t row, io::Shape& shape) {
      const LonLat at = output_position(job, held.point[row]);
      shape.add(io::PartRole::kPoint, {&at, 1});
    };
    job.draw({{.label = "in a zone", .rows = held.size(), .fill_shape = point}});
    if (totals_only_) return;
    io::Table table = job.table(held.size());
    const FeatureAt point_at = features_of(job.a(), held.point);
    const FeatureAt zone_at = [&held](std::size_t row) { return held.zone[row]; };
    add_fid(table, "a_", job.a(), point_at);
    add_fid(table, "b_", job.b(), zone_at);
    if (job.a().has_times) {
      table.add("a_time", FieldType::kDateTime,
                [&](std::size_t row) { return job.a().times_s[held.point[row]]; });
    }
    for (const io::VertexValues& column : job.a().values) {
      table.add("a_" + column.name, FieldType::kReal,
                [&column, &held](std::size_t row) { return column.values[held.point[row]]; });
    }
    add_attributes(table, "a_", job.a(), point_at);
    add_attributes(table, "b_", job.b(), zone_at);
    table.set_shapes(io::ShapeType::kPoint, point);
    job.write(table, points);
  }

  bool totals_only_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_clip() { return std::make_unique<Clip>(); }

}  // namespace geoarc::cli
