#include "engine/src/verbs/common/grid_result.h"
#include "engine/src/verbs/common/stretches.h"

namespace geoarc::verbs {
namespace {

class Bin final : public VerbWithTotals<Bin> {
 public:
  void declare(Options& options) override {
    grid_.declare(options, "cell", "The side of a cell in degrees, from 0.000001 to 180. Required");
    options.text("value", "COLUMN", "For points: add the sum, mean, min and max of this column", value_);
    options.choice("geometry", "point|cell", "point: each cell's centre (the default). cell: its polygon",
                   geometry_);
  }

  ResultForm prepare(Settings& settings) override {
    if (!grid_.is_wanted()) throw UsageError("--cell is required, such as --cell 0.5");
    io::ReadOptions& reading = settings.inputs.front();
    if (!reading.values.empty() || !reading.fields.empty())
      throw UsageError("a cell has no --fields or --values. For a column's statistics, use --value COLUMN");
    if (!value_.empty()) {
      if (reading.tracks.single || !reading.tracks.id.empty())
        throw UsageError("--value is for points, not tracks");
      reading.wanted = io::Wanted::kPoints;
      reading.values = {value_};
      reading.values_option = "--value";
    }
    is_time_named_ = !reading.tracks.time.empty();
    ResultForm form = grid_.prepare(geometry_);
    form.grid_holds_input = value_.empty();
    return form;
  }

  void run(const Inputs& inputs, Sink& /*sink*/) override {
    const io::Layer& layer = inputs.a();
    if (!value_.empty()) {
      const Column<double> values = layer.values.empty() ? Column<double>() : layer.values.front().values;
      grid_.bins(inputs, Binned::kValues).add(layer.points(), values, inputs.point_shares());
    } else if (layer.kind == io::GeometryKind::kPoints) {
      if (is_time_named_ && !layer.vertices.empty()) {
        throw UsageError(
            "only tracks spend time in a cell. Make them with --track-id or --single-track, or leave out "
            "--time to count the points.");
      }
      grid_.bins(inputs, Binned::kCounts).add(layer.points(), inputs.point_shares());
    } else if (has_durations(layer)) {
      missing_times_.look_in(layer);
      grid_.bins(inputs, Binned::kLengthsAndDurations).add(layer.lines(), layer.times_s, inputs.shares);
    } else {
      grid_.bins(inputs, Binned::kLengths).add(layer.lines(), inputs.shares);
    }
  }

  auto totals() { return std::tie(grid_, missing_times_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    missing_times_.notify(inputs.a(), sink);
    grid_.finish(inputs, "point", value_, sink);
  }

 private:
  GridResult grid_;
  std::string value_;
  CellGeometry geometry_ = CellGeometry::kCentre;
  bool is_time_named_ = false;
  MissingTimes missing_times_;
};

const Registration kBin = Registration::of<Bin>(
    70, {.name = "bin",
         .purpose = "Count points, or measure lines, in the cells of a grid",
         .details =
             "One row for each occupied cell: lon and lat of its centre, and count for points or length in "
             "metres for lines. Tracks with times add duration in seconds. Cells start at -180, -90 and hold "
             "their west and south edges. "
             "-o FILE.tif writes a GeoTIFF, and -o FILE.png a picture.",
         .example = "geoarc bin routes.shp --cell 0.5 -o traffic.png --overlay coast.shp",
         .inputs = {{"A", "Points, lines, polygons or tracks", io::Wanted::kLinesOrPoints}},
         .unused_options = {"fields", "values", "annotate"}});

}  // namespace
}  // namespace geoarc::verbs
