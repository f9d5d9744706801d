// nearest and on-arc, which have the same columns.
#include "geoarc/nearest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/src/verbs/common/proximity.h"

namespace geoarc::verbs {
namespace {

static_assert(kNothingInReach == kNone);

// What a search adds to the columns.
struct FeetColumns {
  bool has_ranks = false;
  double max_dt = HUGE_VAL;
};

// `of_points` tells whether the rows are for points, or for whole features with a place on each.
ResultBatch feet_rows(const Inputs& inputs, const Feet& found, bool of_points, const FeetColumns& columns) {
  const io::Layer& a = inputs.a();
  const io::Layer& b = inputs.b();
  io::Table table = inputs.table(found.size());
  const Feet& feet = table.keep(found);
  const FeatureAt a_feature = of_points ? features_of(a, feet.point) : listed(feet.point);
  const Places on_a = of_points ? Places{feet.point} : Places{feet.a.vertex, feet.a.fraction};
  const FeatureAt b_feature =
      of_points && !inputs.has_b() ? features_of(b, feet.b_vertex) : listed(feet.b_feature);
  add_fid(table, "a_", a, a_feature);
  add_place(table, "b_", b, feet.b_vertex, feet.b_feature);
  table.add("distance", feet.distance_m);
  table.add("lon", feet.lon);
  table.add("lat", feet.lat);
  table.add("b_dist", feet.b_dist_m);
  table.add("side", io::FieldType::kInteger, [&feet](std::size_t row) {
    return feet.b_vertex[row] < 0 ? io::Cell() : io::Cell(feet.side[row]);
  });
  if (!of_points) {
    table.add("a_lon", feet.a.lon);
    table.add("a_lat", feet.a.lat);
  }
  if (columns.has_ranks) {
    table.add("rank", io::FieldType::kInteger, [&feet](std::size_t row) {
      if (feet.b_feature[row] == kNothingInReach) return io::Cell();
      return io::Cell(std::int64_t{feet.rank.empty() ? 1 : feet.rank[row]});
    });
  }
  add_times_and_values(table, a, on_a, b, {feet.b_vertex, feet.b_fraction}, columns.max_dt);
  add_attributes(table, "a_", a, a_feature, on_a.vertices);
  add_attributes(table, "b_", b, b_feature, feet.b_vertex);
  table.set_points(feet.lon, feet.lat);

  const LineAt way = [&feet, of_points, position = inputs.positions()](std::size_t row,
                                                                       std::vector<LonLat>& line) {
    if (feet.b_vertex[row] < 0) return;
    line.push_back(of_points ? position(feet.point[row]) : LonLat{feet.a.lon[row], feet.a.lat[row]});
    line.push_back({feet.lon[row], feet.lat[row]});
  };
  std::vector drawings = {drawing_of_lines("shortest way", feet.size(), way),
                          drawing_of_shapes("nearest place", table)};
  return {.rows = std::move(table), .feature_at = a_feature, .drawings = std::move(drawings)};
}

struct FeetTotals {
  std::size_t in_reach = 0;  // Of the first input's points or features.
  double least_m = HUGE_VAL, greatest_m = 0;

  FeetTotals& operator+=(const FeetTotals& more) {
    return *this = {in_reach + more.in_reach, std::min(least_m, more.least_m),
                    std::max(greatest_m, more.greatest_m)};
  }

  void add(const Feet& feet) {
    for (std::size_t row = 0; row < feet.size(); ++row) {
      if (feet.b_feature[row] == kNothingInReach) continue;
      const bool is_new = row == 0 || feet.point[row] != feet.point[row - 1];
      *this += {is_new ? 1U : 0U, feet.distance_m[row], feet.distance_m[row]};
    }
  }
};

class FeetVerb : public VerbWithTotals<FeetVerb> {
 public:
  void run(const Inputs& inputs, Sink& sink) final {
    const SearchedFeatures a(inputs);
    const auto take = [&](const Feet& feet, const FeatureRange& range) {
      if (wants_summary_) totals_.add(feet);
      searched_ += range.end - range.first;
      ResultBatch batch = feet_rows(inputs, feet, a.are_points(), columns_);
      batch.features = a.features(range);
      sink.take(batch);
    };
    search(inputs, a, {take, a.shares()});
  }

  auto totals() { return std::tie(searched_, totals_); }

  void finish(const Inputs& inputs, Sink& sink) final {
    std::string line = counted(searched_, SearchedFeatures(inputs).are_points() ? "point" : "feature");
    if (std::isfinite(reach_m_) || totals_.in_reach < searched_) {
      line =
          fmt::format("{} of {} {}", grouped(totals_.in_reach), line,
                      std::isfinite(reach_m_) ? "within " + length_in_words(reach_m_) : "with a neighbour");
    }
    if (totals_.in_reach > 0)
      line += fmt::format(", at distances from {} to {}", length_in_words(totals_.least_m),
                          length_in_words(totals_.greatest_m));
    sink.report(line);
  }

 protected:
  virtual void search(const Inputs& inputs, const SearchedFeatures& a, const Stream<Feet>& rows) = 0;

  void declare_max_dt(Options& options) {
    options.number("max-dt", "DURATION|any", "Count only places this close in time. Default: any",
                   columns_.max_dt, parse_max_dt_s);
  }

  double reach_m_ = HUGE_VAL;
  FeetColumns columns_;
  bool wants_summary_ = false;

 private:
  std::size_t searched_ = 0;
  FeetTotals totals_;
};

class Nearest final : public FeetVerb {
 public:
  void declare(Options& options) override {
    options
        .number("k", "N", "A row for each of the N nearest features, with their rank. Default: 1", k_,
                parse_count)
        .letter = 'k';
    options.number("within", "LENGTH",
                   "Look no further than this. A point with nothing in reach gets empty cells. Default: any",
                   reach_m_, parse_length_m);
    declare_max_dt(options);
    options.flag("boundary",
                 "Measure to a polygon's rings from inside it too. Default: the distance there is 0",
                 to_boundary_);
  }

  ResultForm prepare(Settings& settings) override {
    const io::ReadOptions& a = settings.inputs.front();
    tracks_are_for_b_ = io::prefers_points(a.wanted) && (!a.tracks.id.empty() || a.tracks.single);
    columns_.has_ranks = k_.has_value();
    wants_summary_ = settings.wants_summary;
    return {.scope = settings.inputs.size() == 1 ? Scope::kLayer : Scope::kFeature,
            .may_lack_geometry = std::isfinite(reach_m_) || std::isfinite(columns_.max_dt),
            .key = k_.value_or(1) == 1 ? "a_fid" : ""};
  }

 private:
  void search(const Inputs& inputs, const SearchedFeatures& a, const Stream<Feet>& rows) override {
    if (tracks_are_for_b_ && a.are_points() && !inputs.b().has_tracks && !inputs.b().vertices.empty()) {
      throw UsageError(
          "nearest keeps the points of " + inputs.a().name +
          " apart, unless --a-track-id or --a-single-track joins them. For a row for each point, "
          "leave out --track-id and --single-track");
    }
    const NearestOptions options{.sphere = inputs.sphere,
                                 .within_m = reach_m_,
                                 .measures = true,
                                 .boundary = to_boundary_,
                                 .k = k_.value_or(1),
                                 .max_dt = columns_.max_dt,
                                 .a_times = times_for_search(inputs.a(), columns_.max_dt),
                                 .b_times = times_for_search(inputs.b(), columns_.max_dt)};
    Engine& engine = inputs.engine;
    if (!inputs.has_b() && a.are_points()) return nearest(engine, inputs.a().points(), options, rows);
    if (!inputs.has_b()) return nearest_features(engine, a.operand(), options, rows);
    const Operand b = to_boundary_ ? inputs.second.lines(engine) : inputs.second.areas(engine);
    if (a.are_points()) return nearest(engine, inputs.a().points(), b, options, rows);
    nearest_features(engine, a.operand(), b, options, rows);
  }

  std::optional<std::uint64_t> k_;
  bool to_boundary_ = false, tracks_are_for_b_ = false;
};

class OnArc final : public FeetVerb {
 public:
  void declare(Options& options) override {
    reach_m_ = OnArcOptions().tolerance_m;
    options.number("tolerance", "LENGTH", "How far from a feature a point may be. Default: 0.001 m", reach_m_,
                   parse_length_m);
    declare_max_dt(options);
  }

  ResultForm prepare(Settings& settings) override {
    wants_summary_ = settings.wants_summary;
    return {};
  }

 private:
  void search(const Inputs& inputs, const SearchedFeatures& /*a*/, const Stream<Feet>& rows) override {
    on_arc(inputs.engine, inputs.a().points(), inputs.second.lines(inputs.engine),
           {.sphere = inputs.sphere,
            .tolerance_m = reach_m_,
            .measures = true,
            .max_dt = columns_.max_dt,
            .a_times = times_for_search(inputs.a(), columns_.max_dt),
            .b_times = times_for_search(inputs.b(), columns_.max_dt)},
           rows);
  }
};

const Registration kNearest = Registration::of<Nearest>(
    30,
    {.name = "nearest",
     .purpose = "Find each feature's nearest neighbours, and the place on them",
     .details = "One row for each point, or other feature of A: a_fid, b_fid, b_part, b_arc, distance in "
                "metres, lon and lat of the nearest place, b_dist in metres along the feature, and side "
                "(+1 left, -1 right). Lines and polygons add their own nearest place, a_lon and a_lat.",
     .example = "geoarc nearest ships.csv coast.shp --within 12nmi --fields name --map ships.png",
     .inputs = {{"A", "Points, lines, polygons or, with --a-track-id, tracks", io::Wanted::kPointsOrLines},
                {"B", "Points, lines, polygons or tracks. Default: A's other features",
                 io::Wanted::kLinesOrPoints, false}}});

const Registration kOnArc = Registration::of<OnArc>(
    40,
    {.name = "on-arc",
     .purpose = "Find the lines that each point lies on",
     .details = "One row for each point and each feature within the tolerance, with the columns of nearest.",
     .example = "geoarc on-arc gauges.csv rivers.gpkg --tolerance 5m",
     .inputs = {{"POINTS", "Points", io::Wanted::kPoints},
                {"LINES", "Lines, tracks, points, or the rings of polygons", io::Wanted::kLinesOrPoints}}});

}  // namespace
}  // namespace geoarc::verbs
