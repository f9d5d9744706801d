#include "geoarc/near.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/src/verbs/common/proximity.h"
#include "engine/src/verbs/common/stretches.h"
#include "geoarc/check.h"

namespace geoarc::verbs {
namespace {

enum class PassGeometry : std::uint8_t { kLink, kLine };

// From A's place of the least distance to B's.
LineAt links_of(const Passes& passes, const Sphere& sphere) {
  return [&passes, sphere](std::size_t row, std::vector<LonLat>& line) {
    const LonLat from{passes.a.lon[row], passes.a.lat[row]};
    const LonLat to{passes.b.lon[row], passes.b.lat[row]};
    line.push_back(from);
    // No one arc joins antipodes. Every way between them is as short, so this takes the meridian.
    if (passes.distance_m[row] > (std::numbers::pi - 1e-9) * sphere.radius_m ||
        (sphere.flattening != 0 && check_arcs(std::array{from, to}, sphere))) {
      const double right_angle = io::in_unit(90, AngleUnit::kDegrees, sphere.unit);
      line.push_back({from.lon, from.lat - std::copysign(right_angle, from.lat)});
    }
    line.push_back(to);
  };
}

LineAt stretches_of(const Inputs& inputs, const Passes& passes) {
  return
      [&layer = inputs.a(), unit = inputs.sphere.unit, &passes](std::size_t row, std::vector<LonLat>& line) {
        const auto point_of = [row](const LayerPlaces& places) {
          return LinePoint{places.vertex[row], places.fraction[row], {places.lon[row], places.lat[row]}};
        };
        append_stretch(layer, unit, point_of(passes.entry), point_of(passes.exit), line);
      };
}

// Times since 1970 round to a quarter of a microsecond, so this counts from the entry's fix instead.
double duration_of(std::span<const double> times_s, const Passes& passes, std::size_t row) {
  const auto elapsed_s = [&](const LayerPlaces& places) {
    const std::int64_t vertex = places.vertex[row];
    const double fraction = places.fraction[row];
    return times_s[vertex] - times_s[passes.entry.vertex[row]] +
           (fraction > 0 ? fraction * (times_s[vertex + 1] - times_s[vertex]) : 0);
  };
  return elapsed_s(passes.exit) - elapsed_s(passes.entry);
}

// A kept index of polygons would count their insides.
Operand as_rings(const Input& input, Engine& engine) {
  const Operand lines = input.lines(engine);
  return lines.polygons() == nullptr ? lines : Operand(input.layer.lines());
}

// Without geometry.
ResultBatch pass_rows(const Inputs& inputs, io::Table table, const Passes& passes, bool has_stretches,
                      double max_dt) {
  const io::Layer& a = inputs.a();
  const io::Layer& b = inputs.b();
  const FeatureAt a_feature = features_of(a, passes.a.vertex);
  const FeatureAt b_feature = features_of(b, passes.b.vertex);
  add_fid(table, "a_", a, a_feature);
  add_fid(table, "b_", b, b_feature);
  table.add("distance", passes.distance_m);
  table.add("a_lon", passes.a.lon);
  table.add("a_lat", passes.a.lat);
  table.add("b_lon", passes.b.lon);
  table.add("b_lat", passes.b.lat);
  if (has_stretches) {
    table.add("pass", io::FieldType::kInteger64, [&passes](std::size_t row) { return passes.number[row]; });
    table.add("length", passes.length_m);
    table.add("entry_lon", passes.entry.lon);
    table.add("entry_lat", passes.entry.lat);
    table.add("exit_lon", passes.exit.lon);
    table.add("exit_lat", passes.exit.lat);
  }
  add_times_and_values(table, a, {passes.a.vertex, passes.a.fraction}, b,
                       {passes.b.vertex, passes.b.fraction}, max_dt);
  if (has_durations(a)) {
    add_time(table, "entry_", a, {passes.entry.vertex, passes.entry.fraction});
    add_time(table, "exit_", a, {passes.exit.vertex, passes.exit.fraction});
    table.add("duration", io::FieldType::kReal,
              [&a, &passes](std::size_t row) { return duration_of(a.times_s, passes, row); });
  }
  add_attributes(table, "a_", a, a_feature, passes.a.vertex);
  add_attributes(table, "b_", b, b_feature, passes.b.vertex);
  return {.rows = std::move(table), .feature_at = a_feature};
}

struct PassTotals {
  std::uint64_t passes = 0, returns = 0;  // Of those, the ones that are not their pair's first.
  double least_m = HUGE_VAL;

  PassTotals& operator+=(const PassTotals& more) {
    return *this = {passes + more.passes, returns + more.returns, std::min(least_m, more.least_m)};
  }
};

class Near final : public VerbWithTotals<Near> {
 public:
  void declare(Options& options) override {
    options.number("within", "LENGTH", "The greatest distance, such as 50m or 12nmi. Required", within_m_,
                   parse_length_m);
    options.number("max-dt", "DURATION|any",
                   "Count only places this close in time. Default: 0 if both sides have times", max_dt_,
                   parse_max_dt_s);
    options.flag("boundary", "Take polygons as their rings. Default: the distance is 0 inside them",
                 to_boundary_);
    options.flag("count", "Write only the number of passes", count_only_);
    options.choice("geometry", "link|line",
                   "link: the least distance, from A to B (the default). line: the stretch of A", geometry_);
  }

  ResultForm prepare(Settings& settings) override {
    if (!within_m_) throw UsageError("give the greatest distance with --within");
    if (count_only_ && geometry_ == PassGeometry::kLine)
      throw UsageError("--count keeps no rows for --geometry line");
    edge_error_m_ = settings.inputs.front().edge_error_m;
    wants_summary_ = settings.wants_summary;
    return {.scope = settings.inputs.size() == 1 ? Scope::kLayer : Scope::kFeature,
            .reach = Reach{within_m_, max_dt_.value_or(0)},
            .may_lack_geometry = count_only_,
            .can_be_drawn = !count_only_};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    if (geometry_ == PassGeometry::kLine && !has_stretches(inputs.a()))
      throw UsageError("--geometry line writes stretches of lines or tracks, and " + inputs.a().name +
                       " has none");
    const double max_dt = max_dt_for(inputs);
    const bool has_measures = has_stretches(inputs.a()) || inputs.b().has_times || !inputs.b().values.empty();
    const NearOptions options{.sphere = inputs.sphere,
                              .within_m = within_m_.value_or(0),
                              .measures = has_measures,
                              .max_dt = max_dt,
                              .a_times = times_for_search(inputs.a(), max_dt),
                              .b_times = times_for_search(inputs.b(), max_dt)};
    const SearchedFeatures a(inputs);
    const auto search = [&](const auto&... operands) {
      const auto take = [&](const Passes& passes, const FeatureRange& range) {
        if (wants_summary_) add_to_totals(passes);
        ResultBatch batch = rows_of(inputs, passes, max_dt);
        batch.features = a.features(range);
        sink.take(batch);
      };
      if (!count_only_) return near(inputs.engine, operands..., options, Stream<Passes>{take, a.shares()});
      totals_.passes += count_passes(inputs.engine, operands..., options, a.shares());
    };
    Engine& engine = inputs.engine;
    const Operand first = to_boundary_ && !a.are_points() ? as_rings(inputs.first, engine) : a.operand();
    if (!inputs.has_b()) return search(first);
    search(first, to_boundary_ ? as_rings(inputs.second, engine) : inputs.second.areas(engine));
  }

  auto totals() { return std::tie(totals_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    std::string line =
        fmt::format("{} {} within {}{}", grouped(totals_.passes), totals_.passes == 1 ? "pass" : "passes",
                    length_in_words(within_m_.value_or(0)), times_in_words(inputs));
    if (totals_.returns > 0) line += ", by " + counted(totals_.passes - totals_.returns, "pair");
    if (std::isfinite(totals_.least_m)) line += "; the closest at " + length_in_words(totals_.least_m);
    sink.report(line);
    if (!count_only_) return;
    io::Table table = inputs.table(1);
    table.add("count", io::FieldType::kInteger64,
              [count = static_cast<std::int64_t>(totals_.passes)](std::size_t) { return count; });
    sink.take({std::move(table)});
  }

 private:
  bool has_stretches(const io::Layer& layer) const {
    return layer.kind == io::GeometryKind::kLines || (to_boundary_ && layer.has_rings());
  }

  double max_dt_for(const Inputs& inputs) const {
    if (max_dt_) return *max_dt_;
    if (!inputs.a().has_times || !inputs.b().has_times) return HUGE_VAL;
    if (inputs.a().kind == io::GeometryKind::kPoints && inputs.b().kind == io::GeometryKind::kPoints) {
      throw UsageError(
          "points are seldom at the very same moment. Say how far apart in time they may be, as in --max-dt "
          "30min, or ignore their times with --max-dt any");
    }
    return 0;
  }

  std::string times_in_words(const Inputs& inputs) const {
    const double max_dt = max_dt_for(inputs);
    if (!inputs.a().has_times || !inputs.b().has_times) return "";
    if (max_dt == 0) return " at the same moment";
    return std::isfinite(max_dt) ? fmt::format(" and {} s", max_dt) : " at any time";
  }

  void add_to_totals(const Passes& passes) {
    totals_.passes += passes.size();
    totals_.returns += std::ranges::count_if(passes.number, [](std::uint32_t number) { return number > 0; });
    for (const double distance_m : passes.distance_m) totals_.least_m = std::min(totals_.least_m, distance_m);
  }

  ResultBatch rows_of(const Inputs& inputs, const Passes& found, double max_dt) const {
    io::Table table = inputs.table(found.size());
    const Passes& passes = table.keep(found);
    const LineAt links = links_of(passes, inputs.sphere);
    const LineAt stretches = stretches_of(inputs, passes);
    table.wkt_in_csv = geometry_ == PassGeometry::kLine;
    set_flat_lines(table, inputs.sphere, edge_error_m_, table.wkt_in_csv ? stretches : links);
    ResultBatch batch = pass_rows(inputs, std::move(table), passes, has_stretches(inputs.a()), max_dt);
    batch.drawings = {
        has_stretches(inputs.a()) ? drawing_of_lines("pass", passes.size(), stretches)
                                  : drawing_of_lines("shortest way", passes.size(), links),
        {"closest place", passes.size(), [&passes](std::size_t row, io::Shape& shape) {
           shape.add(io::PartRole::kPoint, std::array{LonLat{passes.a.lon[row], passes.a.lat[row]}});
         }}};
    return batch;
  }

  std::optional<double> within_m_, max_dt_;
  bool to_boundary_ = false, count_only_ = false, wants_summary_ = false;
  PassGeometry geometry_ = PassGeometry::kLink;
  double edge_error_m_ = 0;
  PassTotals totals_;
};

const Registration kNear = Registration::of<Near>(
    25,
    {.name = "near",
     .purpose = "Find what comes within a distance: how close, where and when",
     .details =
         "One row for each pass, a stretch of A that stays within the distance of one feature of B: a_fid, "
         "b_fid, the least distance in metres, and where that is on each: a_lon, a_lat, b_lon, b_lat. "
         "Lines and tracks add pass, length, entry_lon, entry_lat, exit_lon and exit_lat. Times add "
         "a_time, b_time, dt, entry_time, exit_time and duration in seconds.",
     .example = "geoarc near ais.csv --track-id MMSI --time BaseDateTime --within 50m --map close.png",
     .inputs = {{"A", "Points, lines, tracks or polygons", io::Wanted::kLinesOrPoints},
                {"B", "The same. Default: A's other features", io::Wanted::kLinesOrPoints, false}}});

}  // namespace
}  // namespace geoarc::verbs
