#include "geoarc/clip.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/src/verbs/common/stretches.h"

namespace geoarc {

// For io::add_from(), which finds it by its argument.
static auto members(ZoneTotals& totals) {  // NOLINT(misc-use-anonymous-namespace)
  return std::tie(totals.visits, totals.length_m, totals.rest_m, totals.duration_s, totals.rest_s,
                  totals.in_several_m, totals.in_none_m);
}

}  // namespace geoarc

namespace geoarc::verbs {
namespace {

using io::FieldType;

// In the order of EntryFrom.
constexpr std::array<std::string_view, 3> kEntryNames = {"start", "outside", "zone"};

LineAt pieces_of(const Inputs& inputs, const Visits& visits) {
  return
      [&layer = inputs.a(), unit = inputs.sphere.unit, &visits](std::size_t row, std::vector<LonLat>& line) {
        const auto point = [row](const VisitEnds& ends) {
          return LinePoint{ends.vertex[row], ends.fraction[row], {ends.lon[row], ends.lat[row]}};
        };
        append_stretch(layer, unit, point(visits.entry), point(visits.exit), line);
      };
}

ResultBatch visit_rows(const Inputs& inputs, const Visits& found, bool are_outside, double edge_error_m) {
  const io::Layer& a = inputs.a();
  io::Table table = inputs.table(found.size());
  const Visits& visits = table.keep(found);
  const FeatureAt line_at = features_of(a, visits.entry.vertex);
  const Places entries{visits.entry.vertex, visits.entry.fraction};
  const Places exits{visits.exit.vertex, visits.exit.fraction};
  add_fid(table, "a_", a, line_at);
  if (!are_outside) add_fid(table, "b_", inputs.b(), listed(visits.zone));
  table.add("visit", FieldType::kInteger64, [&visits](std::size_t row) { return visits.number[row]; });
  table.add("length", visits.length_m);
  table.add("entry_lon", visits.entry.lon);
  table.add("entry_lat", visits.entry.lat);
  table.add("exit_lon", visits.exit.lon);
  table.add("exit_lat", visits.exit.lat);
  table.add("entry_dist", visits.entry_dist_m);
  table.add_choice("entry_from", visits.entry_from, kEntryNames);
  add_time(table, "entry_", a, entries);
  add_time(table, "exit_", a, exits);
  if (has_durations(a)) table.add("duration", visits.duration_s);
  add_values(table, "entry_", a, entries);
  add_values(table, "exit_", a, exits);
  add_attributes(table, "a_", a, line_at, visits.entry.vertex);
  if (!are_outside) add_attributes(table, "b_", inputs.b(), listed(visits.zone));
  const LineAt pieces = pieces_of(inputs, visits);
  set_flat_lines(table, inputs.sphere, edge_error_m, pieces);
  return {.rows = std::move(table),
          .feature_at = line_at,
          .drawings = {are_outside
                           ? drawing_of_lines("in no zone", found.size(), pieces)
                           : by_zone(drawing_of_lines("visit", found.size(), pieces), listed(visits.zone))}};
}

// The points of the range that no row names. They get no zones.
PointsInZones points_outside(const PointsInZones& held, const FeatureRange& points) {
  io::Buffer<std::int64_t> outside;
  const std::int64_t* next_held = held.point.begin();
  for (std::int64_t point = points.first; point < points.end; ++point) {
    while (next_held != held.point.end() && *next_held < point) ++next_held;
    if (next_held == held.point.end() || *next_held != point) outside.push_back(point);
  }
  return {outside.release(), {}};
}

ResultBatch point_rows(const Inputs& inputs, const PointsInZones& found, bool are_outside) {
  const io::Layer& a = inputs.a();
  io::Table table = inputs.table(found.size());
  const PointsInZones& held = table.keep(found);
  const FeatureAt point_at = features_of(a, held.point);
  const auto position_at = [&held, position = inputs.positions()](std::size_t row) {
    return position(held.point[row]);
  };
  add_fid(table, "a_", a, point_at);
  if (!are_outside) add_fid(table, "b_", inputs.b(), listed(held.zone));
  table.add_group({{"lon"}, {"lat"}}, [position_at](std::size_t row, io::Cell* cells) {
    cells[0] = position_at(row).lon;
    cells[1] = position_at(row).lat;
  });
  add_time(table, "a_", a, {held.point});
  add_values(table, "a_", a, {held.point});
  add_attributes(table, "a_", a, point_at);
  if (!are_outside) add_attributes(table, "b_", inputs.b(), listed(held.zone));
  table.set_shapes(io::ShapeType::kPoint, [position_at](std::size_t row, io::Shape& shape) {
    shape.add(io::PartRole::kPoint, std::array{position_at(row)});
  });
  std::vector drawings = {are_outside ? drawing_of_shapes("in no zone", table)
                                      : by_zone(drawing_of_shapes("in a zone", table), listed(held.zone))};
  return {.rows = std::move(table), .feature_at = point_at, .drawings = std::move(drawings)};
}

struct PointTotals {
  std::vector<std::uint64_t> of_zone;
  std::size_t all = 0, in_some = 0, in_several = 0;

  auto members() { return std::tie(of_zone, all, in_some, in_several); }

  void add(const PointsInZones& held) {
    for (std::size_t row = 0; row < held.size(); ++row) {
      ++of_zone[held.zone[row]];
      if (row > 0 && held.point[row - 1] == held.point[row]) continue;
      ++in_some;
      if (row + 1 < held.size() && held.point[row + 1] == held.point[row]) ++in_several;
    }
  }
};

class Clip final : public VerbWithTotals<Clip> {
 public:
  void declare(Options& options) override {
    options.flag("outside", "Write the stretches, or the points, that are in no zone", outside_);
    options.flag("total",
                 "Write one row for each zone, or one for --outside: visits, length and any duration",
                 totals_only_);
  }

  ResultForm prepare(Settings& settings) override {
    settings.inputs.back().checks_rings = true;
    if (outside_) drop_columns_of_b(settings);
    edge_error_m_ = settings.inputs.front().edge_error_m;
    wants_summary_ = settings.wants_summary;
    return {.may_lack_geometry = totals_only_, .key = totals_only_ && !outside_ ? "b_fid" : ""};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const auto hand_over = [&](ResultBatch batch, const FeatureRange& features) {
      batch.features = features;
      if (totals_only_) batch.drop_rows();
      sink.take(batch);
    };
    const Operand zones = inputs.second.areas(inputs.engine);
    if (inputs.a().kind != io::GeometryKind::kPoints) {
      const auto take = [&](const Visits& visits, const FeatureRange& features) {
        of_lines_ += visits.totals;
        hand_over(visit_rows(inputs, visits, outside_, edge_error_m_), features);
      };
      const io::Layer& a = inputs.a();
      if (totals_only_) missing_times_.look_in(a);
      if (outside_)
        return clip_outside(inputs.engine, a.lines(), zones, inputs.sphere, {take, inputs.shares}, a.times_s);
      return clip(inputs.engine, a.lines(), zones, inputs.sphere, {take, inputs.shares}, a.times_s);
    }
    of_points_.of_zone.resize(inputs.b().feature_count());
    const auto take = [&](const PointsInZones& held, const FeatureRange& points) {
      of_points_.all += points.end - points.first;
      if (totals_only_ || wants_summary_) of_points_.add(held);
      hand_over(point_rows(inputs, outside_ ? points_outside(held, points) : held, outside_),
                inputs.features_of_points(points));
    };
    clip(inputs.engine, inputs.a().points(), zones, {take, inputs.point_shares()}, inputs.sphere);
  }

  auto totals() { return std::tie(of_lines_, of_points_, missing_times_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    const bool has_points = inputs.a().kind == io::GeometryKind::kPoints;
    sink.report(has_points ? summary_of_points() : summary_of_lines(inputs));
    if (!totals_only_) return;
    missing_times_.notify(inputs.a(), sink);
    io::Table table = inputs.table(outside_ ? 1 : inputs.b().feature_count());
    if (outside_) of_points_.of_zone = {of_points_.all - of_points_.in_some};
    const auto& visits = table.keep(
        has_points ? of_points_.of_zone : std::vector(of_lines_.visits.begin(), of_lines_.visits.end()));
    if (!outside_) add_fid(table, "b_", inputs.b(), each_from(0));
    table.add("visits", FieldType::kInteger64, [&visits](std::size_t zone) { return visits[zone]; });
    table.add("length", has_points ? io::make_column(visits.size(), 0.0) : of_lines_.length_m);
    if (has_durations(inputs.a())) table.add("duration", of_lines_.duration_s);
    if (!outside_) add_attributes(table, "b_", inputs.b(), each_from(0));
    sink.take({std::move(table)});
  }

 private:
  std::string summary_of_points() const {
    return fmt::format("Of {}, {} in one zone, {} in several and {} in none",
                       counted(of_points_.all, "point"), grouped(of_points_.in_some - of_points_.in_several),
                       grouped(of_points_.in_several), grouped(of_points_.all - of_points_.in_some));
  }

  std::string summary_of_lines(const Inputs& inputs) const {
    const Column<std::uint64_t>& visits = of_lines_.visits;
    const auto sum = []<class T>(const Column<T>& column) {
      return std::accumulate(column.begin(), column.end(), T());
    };
    const char* const preface = inputs.a().kind == io::GeometryKind::kPolygons
                                    ? "Following the polygons' rings, not their areas: "
                                    : "";
    const std::string extent =
        extent_in_words(inputs.a(), sum(of_lines_.length_m), sum(of_lines_.duration_s));
    if (outside_)
      return fmt::format("{}{} in no zone, {} in all", preface, counted(sum(visits), "piece"), extent);
    return fmt::format("{}{} to {} of {}, {} in all; {} lie in several zones and {} in none", preface,
                       counted(sum(visits), "visit"), grouped(visits.size() - std::ranges::count(visits, 0U)),
                       counted(visits.size(), "zone"), extent,
                       length_in_words(of_lines_.in_several_m.value()),
                       length_in_words(of_lines_.in_none_m.value()));
  }

  bool outside_ = false, totals_only_ = false, wants_summary_ = false;
  double edge_error_m_ = 0;
  ZoneTotals of_lines_;
  PointTotals of_points_;
  MissingTimes missing_times_;
};

const Registration kClip = Registration::of<Clip>(
    20, {.name = "clip",
         .purpose = "Follow lines through zones, or find the zones of points",
         .details =
             "For lines, one row for each visit to a zone: a_fid, b_fid, visit, length in metres, entry_lon, "
             "entry_lat, exit_lon, exit_lat, entry_dist and entry_from, with the piece of line as geometry. "
             "Tracks with times add entry_time, exit_time and duration in seconds. "
             "For points, one row for each zone that holds the point: a_fid, b_fid, lon, lat.",
         .example = "geoarc clip routes.shp airspace.geojson --b-fields id -o visits.gpkg",
         .inputs = {{"A", "Lines, tracks or points", io::Wanted::kLinesOrPoints},
                    {"ZONES", "Polygons", io::Wanted::kPolygons}}});

}  // namespace
}  // namespace geoarc::verbs
