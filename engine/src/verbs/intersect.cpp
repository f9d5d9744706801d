#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/angles.h"
#include "engine/src/verbs/common/contacts.h"
#include "engine/src/verbs/common/grid_result.h"

namespace geoarc::verbs {
namespace {

enum class Geometry : std::uint8_t { kPoint, kLine, kCell };

class Intersect final : public VerbWithTotals<Intersect> {
 public:
  void declare(Options& options) override {
    declare_contact_options(options, query_);
    options.number("min-angle", "ANGLE",
                   "Keep contacts at this angle or more, from 0 (the default) to 90 degrees",
                   query_.min_angle, parse_non_negative);
    options.number("max-dt", "DURATION|any",
                   "Keep contacts that both tracks pass within this time. Default: any", query_.max_dt,
                   parse_max_dt_s);
    options.flag("measures",
                 "Add a_dist and b_dist in metres, a_azimuth, b_azimuth, angle, direction, and any Z and M",
                 with_measures_);
    options.flag("count", "Write only the number of contacts of each kind", count_only_);
    options.choice("geometry", "point|line|cell",
                   "point: each contact's position (the default). line: only the overlaps, as lines. cell: "
                   "with --bin, polygons",
                   geometry_);
    grid_.declare(options, "bin",
                  "Write only the number of contacts in each cell of this side, as `geoarc bin` does");
  }

  ResultForm prepare(Settings& settings) override {
    check_contact_options(settings, query_);
    if (query_.min_angle > io::in_unit(90, AngleUnit::kDegrees, settings.unit))
      throw UsageError("--min-angle is at most a right angle: 90 degrees, or pi/2 under --radians");
    if (geometry_ == Geometry::kLine) {
      if (!query_.overlap || query_.min_angle > 0)
        throw UsageError("--geometry line writes overlaps, which --kind or --min-angle leaves out here");
      query_.cross = query_.touch = false;
      line_error_m_ = settings.inputs.front().edge_error_m;
    }
    const CellGeometry of_cells =
        geometry_ == Geometry::kCell ? CellGeometry::kPolygon : CellGeometry::kCentre;
    if (!grid_.is_wanted()) grid_.check_unwanted(of_cells);
    if (grid_.is_wanted() && (count_only_ || with_measures_ || line_error_m_))
      throw UsageError("--bin keeps no rows for --count, --measures or --geometry line");
    for (io::ReadOptions& input : settings.inputs) input.keep_zm = with_measures_;
    wants_summary_ = settings.wants_summary;
    is_snapped_ = settings.snap_m[0].has_value();

    ResultForm form = grid_.is_wanted()
                          ? grid_.prepare(of_cells)
                          : ResultForm{.may_lack_geometry = count_only_, .can_be_drawn = !count_only_};
    if (settings.inputs.size() == 1 && query_.pairs != Pairs::kWithin) form.scope = Scope::kLayer;
    // Otherwise a row may depend on far places: by a distance along B, the time of a stay, or chords.
    if (!with_measures_ && std::isinf(query_.max_dt) && !settings.ellipsoid) form.reach = Reach();
    return form;
  }

  void run(const Inputs& inputs, Sink& sink) override {
    if (count_only_) {
      totals_.counts += search(inputs, [&](const auto&... given) {
        return count_contacts(inputs.engine, given..., inputs.shares);
      });
    } else if (grid_.is_wanted()) {
      search(inputs, [&](const auto&... given) {
        grid_.bins(inputs, Binned::kCounts).add_contacts(given..., inputs.shares);
      });
    } else {
      write_rows(inputs, sink);
    }
  }

  auto totals() { return std::tie(totals_, grid_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    if (grid_.is_wanted()) return grid_.finish(inputs, "contact", "", sink);
    totals_.report(inputs, query_, sink);
    if (!count_only_) return;
    const std::array counts = {totals_.counts.cross, totals_.counts.touch, totals_.counts.overlap};
    io::Table table = inputs.table(counts.size());
    table.add("kind", io::FieldType::kText, [](std::size_t row) { return kKindNames.at(row); });
    table.add("count", io::FieldType::kInteger64, [counts](std::size_t row) { return counts.at(row); });
    sink.take({std::move(table)});
  }

 private:
  // Returns call(operands..., options).
  template <class Call>
  std::invoke_result_t<Call, Operand, IntersectOptions> search(const Inputs& inputs, const Call& call) const {
    IntersectOptions query = query_;
    query.sphere = inputs.sphere;
    if (std::isfinite(query.max_dt)) {
      query.a_times = times_for_max_dt(inputs.a());
      query.b_times = times_for_max_dt(inputs.b());
    }
    const Operand a = inputs.first.lines(inputs.engine);
    return inputs.has_b() ? call(a, inputs.second.lines(inputs.engine), query) : call(a, query);
  }

  void write_rows(const Inputs& inputs, Sink& sink) {
    const auto interpolates = [](const io::Layer& layer) { return layer.has_times || !layer.values.empty(); };
    query_.measures = with_measures_ || interpolates(inputs.a()) || interpolates(inputs.b());
    query_.distances = with_measures_;
    const auto take = [&](const Contacts& contacts, const FeatureRange& features) {
      if (wants_summary_) totals_.add(inputs, contacts, !is_snapped_);
      ResultBatch batch = contact_rows(inputs, contacts, with_measures_, line_error_m_);
      batch.features = features;
      sink.take(batch);
    };
    search(inputs, [&](const auto&... given) {
      intersect(inputs.engine, given..., Stream<Contacts>{take, inputs.shares});
    });
  }

  IntersectOptions query_;
  GridResult grid_;
  bool with_measures_ = false, count_only_ = false, wants_summary_ = false, is_snapped_ = false;
  Geometry geometry_ = Geometry::kPoint;
  std::optional<double> line_error_m_;  // With Geometry::kLine.
  ContactTotals totals_;
};

const Registration kIntersect = Registration::of<Intersect>(
    10, {.name = "intersect",
         .purpose = "Find where lines cross, touch and overlap",
         .details = "One row for each contact between a line of A and a line of B, or between A's own lines: "
                    "kind, a_fid, a_part, a_arc, b_fid, b_part, b_arc, lon, lat and, for an overlap, "
                    "end_lon, end_lat and length in metres.",
         .example = "geoarc intersect rivers.shp coast.shp --fields name -o mouths.gpkg --map mouths.png",
         .inputs = {{"A", "Lines, polygons or tracks"},
                    {"B", "The same. Default: A against itself", io::Wanted::kLines, false}}});

}  // namespace
}  // namespace geoarc::verbs
