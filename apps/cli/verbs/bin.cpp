#include <fmt/core.h>

#include <numeric>

#include "verbs.h"
#include "verbs/grid_output.h"

namespace geoarc::cli {
namespace {

class Bin final : public Verb {
 public:
  VerbInfo info() const override {
    return {
        .name = "bin",
        .purpose = "Count points, or measure lines, in the cells of a grid",
        .details =
            "One row for each occupied cell: lon and lat of its centre, and count for points or length in "
            "metres for lines. Cells start at -180, -90 and hold their west and south edges. "
            "-o FILE.tif writes a GeoTIFF, and -o FILE.png a picture.",
        .example = "geoarc bin routes.shp --cell 0.5 -o traffic.png --overlay coast.shp",
        .inputs = {{.name = "A",
                    .help = "Points, lines, polygons or tracks",
                    .wanted = io::Wanted::kLinesOrPoints}}};
  }

  void declare(Options& options) override {
    output_.declare(options, "--cell", "The side of a cell in degrees, from 0.000001 to 180. Required");
    options.text("--value", "COLUMN", "For points: add the sum, mean, min and max of this column", value_);
  }

  void run(Job& job) override {
    if (!output_.is_wanted()) throw UsageError("--cell is required, such as --cell 0.5");
    io::ReadOptions& reading = job.settings().inputs.front().options;
    if (!reading.values.empty() || !reading.fields.empty())
      throw UsageError("a cell has no --fields or --values. For a column's statistics, use --value COLUMN");
    if (!value_.empty()) {
      if (reading.tracks.single || !reading.tracks.id.empty())
        throw UsageError("--value is for points, not tracks");
      reading.wanted = io::Wanted::kPoints;
      reading.values = {value_};
    }
    read(job);

    const io::Layer& layer = job.a();
    const bool has_lines = value_.empty() && layer.kind != io::GeometryKind::kPoints;
    const Binned binned = has_lines ? Binned::kLengths : value_.empty() ? Binned::kCounts : Binned::kValues;
    const Cells cells = output_.fill(job, binned, [&](Bins& bins, const Shares& shares) {
      if (has_lines) return bins.add(layer.lines(), shares);
      if (value_.empty()) return bins.add(layer.points(), shares);
      return bins.add(layer.points(), values_of(layer), shares);
    });
    const std::string amount =
        has_lines ? fmt::format("{:.3f} km", std::reduce(cells.length_m.begin(), cells.length_m.end()) / 1000)
                  : counted(std::reduce(cells.count.begin(), cells.count.end()), "point");
    job.summary().add(fmt::format("{} in {}", amount, counted(cells.size(), "cell")));
    output_.write(job, cells, binned, value_);
  }

 private:
  // The reader knows the column of --value as one of --values.
  void read(Job& job) {
    try {
      output_.read(job);
    } catch (const InputError& error) {
      std::string message = error.what();
      const std::size_t at = message.find("--values '");
      if (at == std::string::npos) throw;
      throw InputError(message.replace(at, std::string_view("--values").size(), "--value"));
    }
  }

  static std::span<const double> values_of(const io::Layer& layer) {
    return layer.values.empty() ? std::span<const double>() : layer.values.front().values;
  }

  GridOutput output_;
  std::string value_;
};

}  // namespace

std::unique_ptr<Verb> make_bin() { return std::make_unique<Bin>(); }

}  // namespace geoarc::cli
