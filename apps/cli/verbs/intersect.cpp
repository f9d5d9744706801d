#include "geoarc/intersect.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "flat_line.h"
#include "geoarc/io/angles.h"
#include "geoarc/io/no_geometry.h"
#include "job.h"
#include "options.h"
#include "verbs.h"
#include "verbs/contact_table.h"
#include "verbs/contact_tally.h"
#include "verbs/grid_output.h"

namespace geoarc::cli {
namespace {

enum class Geometry : std::uint8_t { kPoint, kLine };

class Intersect final : public Verb {
 public:
  VerbInfo info() const override {
    return {.name = "intersect",
            .purpose = "Find where lines cross, touch and overlap",
            .details =
                "One row for each contact between a line of A and a line of B, or between A's own lines: "
                "kind, a_fid, a_part, a_arc, b_fid, b_part, b_arc, lon, lat and, for an overlap, "
                "end_lon, end_lat and length in metres.",
            .example = "geoarc intersect rivers.shp coast.shp --fields name -o mouths.gpkg --map mouths.png",
            .inputs = {{.name = "A", .help = "Lines, polygons or tracks"},
                       {.name = "B", .help = "The same. Default: A against itself", .required = false}},
            .has_map = true};
  }

  void declare(Options& options) override {
    options.value("--kind", "LIST", "Keep only these of cross,touch,overlap. Default: all",
                  [this](const std::string& text) { select_kinds(text, query_); });
    options.choice("--pairs", "all|between|within",
                   "With one input: contacts between different features, or within one. Default: all",
                   query_.pairs);
    options.number("--min-angle", "ANGLE",
                   "Keep contacts at this angle or more, from 0 (the default) to 90 degrees",
                   query_.min_angle, parse_non_negative);
    options.number("--max-dt", "DURATION",
                   "Keep contacts that both tracks pass within this time. Default: any", query_.max_dt,
                   parse_duration_s);
    options.flag("--measures",
                 "Add a_dist and b_dist in metres, a_azimuth, b_azimuth, angle, direction, and any Z and M",
                 with_measures_);
    options.flag("--count", "Write only the number of contacts of each kind", count_only_);
    options.choice("--geometry", "point|line",
                   "point: each contact's position (the default). line: only the overlaps, as lines",
                   geometry_);
    grid_.declare(options, "--bin",
                  "Write only the number of contacts in each cell of this side, as `geoarc bin` does");
  }

  void run(Job& job) override {
    check_usage(job);
    if (count_only_) io::check_takes_rows_without_geometry(job.settings().output);
    if (geometry_ == Geometry::kLine) query_.cross = query_.touch = false;
    for (io::Input& input : job.settings().inputs) input.options.keep_zm = with_measures_;
    if (!job.has_b() && query_.pairs != Pairs::kWithin) job.pair_shares();
    if (grid_.is_wanted()) {
      grid_.read(job);
    } else {
      job.read();
    }
    query_.sphere = job.sphere();
    // Each share then indexes B again.
    if (std::isfinite(query_.max_dt) && job.has_b()) job.want_shares_of(10 * job.b().vertices.size());
    if (count_only_) {
      write_counts(job);
    } else if (grid_.is_wanted()) {
      write_grid(job);
    } else {
      write_rows(job);
    }
  }

 private:
  void check_usage(Job& job) const {
    if (job.has_b() && query_.pairs != Pairs::kAll) throw UsageError("--pairs is for a single input");
    if (query_.min_angle > io::in_unit(90, AngleUnit::kDegrees, job.settings().unit)) {
      throw UsageError("--min-angle is at most a right angle: 90 degrees, or pi/2 under --radians");
    }
    if (geometry_ == Geometry::kLine && (!query_.overlap || query_.min_angle > 0)) {
      throw UsageError("--geometry line writes overlaps, which --kind or --min-angle leaves out here");
    }
    if (count_only_ && !job.settings().map_path.empty()) {
      throw UsageError("--count keeps no positions for --map to draw");
    }
    if (!grid_.is_wanted()) return grid_.check_unwanted();
    if (count_only_ || with_measures_ || geometry_ == Geometry::kLine || !job.settings().map_path.empty()) {
      throw UsageError(
          "--bin keeps no rows for --count, --measures, --geometry line or --map. For a picture, use -o "
          "FILE.png");
    }
  }

  static std::span<const double> times_of(const io::Layer& layer) {
    if (layer.times_s.empty() && !layer.vertices.empty()) {
      throw UsageError(
          fmt::format("--max-dt needs times, and {} has none. Name their column with --time", layer.name));
    }
    return layer.times_s;
  }

  // Calls search(operands..., options). Two shares of one input have only pairs between features.
  template <class Search>
  auto with_operands(Job& job, const Search& search) const {
    IntersectOptions query = query_;
    const bool is_timed = std::isfinite(query.max_dt);  // An index knows no times, so it would not serve.
    if (is_timed) {
      query.a_times = times_of(job.a());
      query.b_times = times_of(job.b());
    }
    const Operand a = is_timed ? job.a().lines() : job.searched_a();
    if (!job.has_two_layers()) return search(a, query);
    query.pairs = Pairs::kAll;
    return search(a, is_timed ? job.b().lines() : job.searched_b(), query);
  }

  void write_counts(Job& job) const {
    ContactCounts counts;
    job.add_up([&](Engine& engine, const Shares& shares) {
      counts += with_operands(
          job, [&](const auto&... inputs) { return count_contacts(engine, inputs..., shares); });
    });
    job.gather(counts);
    summarise(job, counts);
    const std::array by_kind = {counts.cross, counts.touch, counts.overlap};
    io::Table table = job.table(by_kind.size());
    table.add("kind", io::FieldType::kText, [](std::size_t row) { return kKindNames.at(row); });
    table.add("count", io::FieldType::kInteger64, [&](std::size_t row) { return by_kind.at(row); });
    job.write(table);
  }

  void write_grid(Job& job) const {
    const Cells cells = grid_.fill(job, Binned::kCounts, [&](Bins& bins, const Shares& shares) {
      with_operands(job, [&](const auto&... inputs) { bins.add_contacts(inputs..., shares); });
    });
    const std::uint64_t contacts = std::reduce(cells.count.begin(), cells.count.end());
    job.summary().add(fmt::format("{} in {}", counted(contacts, "contact"), counted(cells.size(), "cell")));
    grid_.write(job, cells, Binned::kCounts);
  }

  void write_rows(Job& job) {
    const auto interpolates = [](const io::Layer& layer) { return layer.has_times || !layer.values.empty(); };
    query_.measures = with_measures_ || interpolates(job.a()) || interpolates(job.b());
    query_.distances = with_measures_;
    query_.order = job.merges_rows();
    ContactTally tally(job);
    const auto take = [&](const Contacts& batch, const FeatureRange& features) {
      tally.add(batch);
      write_batch(job, batch, features);
    };
    job.stream([&](Engine& engine, const Shares& shares) {
      with_operands(job, [&](const auto&... inputs) {
        intersect(engine, inputs..., Stream<Contacts>{take, shares});
      });
    });
    tally.summarise();
  }

  void write_batch(Job& job, const Contacts& contacts, const FeatureRange& features) const {
    const auto add_arcs = [&](std::size_t overlap, io::Shape& shape) {
      shape.add(io::PartRole::kLine, overlap_line(job, contacts, overlap));
    };
    job.draw({points_of(contacts, ContactKind::kCross),
              points_of(contacts, ContactKind::kTouch),
              {.label = "overlap", .rows = contacts.overlaps.size(), .fill_shape = add_arcs}});
    io::Table table = contact_table(job, contacts, with_measures_);
    if (geometry_ == Geometry::kLine) {
      const DensifyOptions flat{.sphere = job.sphere(),
                                .tolerance_m = job.settings().inputs.front().options.edge_error_m};
      table.set_shapes(io::ShapeType::kLine, [&, flat](std::size_t overlap, io::Shape& shape) {
        add_flat_line(overlap_line(job, contacts, overlap), flat, shape);
      });
      table.wkt_in_csv = true;
    }
    if (!job.merges_rows()) return job.write(table, features);
    job.merge(table, [&](std::size_t row) { return std::pair(contacts.a_vertex[row], contacts.order[row]); });
  }

  static io::MapResult points_of(const Contacts& contacts, ContactKind kind) {
    const auto fill_shape = [&contacts, kind](std::size_t row, io::Shape& shape) {
      const LonLat point{.lon = contacts.lon[row], .lat = contacts.lat[row]};
      if (contacts.kind[row] == kind) shape.add(io::PartRole::kPoint, {&point, 1});
    };
    return {.label = kKindNames.at(static_cast<std::size_t>(kind)),
            .rows = contacts.size(),
            .fill_shape = fill_shape};
  }

  IntersectOptions query_;
  GridOutput grid_;
  bool with_measures_ = false;
  bool count_only_ = false;
  Geometry geometry_ = Geometry::kPoint;
};

}  // namespace

std::unique_ptr<Verb> make_intersect() { return std::make_unique<Intersect>(); }

}  // namespace geoarc::cli
