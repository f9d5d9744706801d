#include "geoarc/length.h"

#include <fmt/core.h>

#include <cmath>

#include "columns.h"
#include "geoarc/io/no_geometry.h"
#include "job.h"
#include "options.h"
#include "verbs.h"

namespace geoarc::cli {
namespace {

class Length final : public Verb {
 public:
  VerbInfo info() const override {
    return {
        .name = "length",
        .alias = "distance",
        .purpose = "Measure lines, and distances between pairs of points",
        .details =
            "One row for each feature: fid, length in metres, and azimuth1 and azimuth2, the headings at "
            "its start and end. A polygon's length is that of its rings. A table with lon1, lat1, lon2 and "
            "lat2 gives the distance for each row.",
        .example = "geoarc length routes.shp --fields name",
        .inputs = {{.name = "A", .help = "Lines, polygons, tracks or pairs of points"}}};
  }

  void declare(Options& options) override {
    options.flag("--total", "Write only the sum of all lengths", total_only_);
    options.value("--ellipsoid", "WGS84", "Measure geodesics on this ellipsoid. Default: arcs on the sphere",
                  [this](const std::string& name) {
                    parse_choice(name, "WGS84|wgs84");
                    query_.ellipsoid = kWgs84;
                  });
  }

  void run(Job& job) override {
    if (query_.ellipsoid && job.settings().radius_m) throw UsageError("give either --radius or --ellipsoid");
    io::check_takes_rows_without_geometry(job.settings().output);
    job.read();
    query_.sphere = job.sphere();
    if (query_.ellipsoid && std::abs(query_.sphere.radius_m / kEarthRadiusM - 1) > 0.01) {
      throw InputError(fmt::format("{} is not on Earth, which --ellipsoid WGS84 describes", job.a().name));
    }
    if (total_only_) {
      write_total(job);
    } else {
      write_rows(job);
    }
  }

 private:
  void summarise(Job& job, Total& total_m) const {
    job.gather(total_m);
    job.summary().add(fmt::format(
        "{} m in all, on {}", total_m.value(),
        query_.ellipsoid ? "WGS 84" : fmt::format("a sphere of radius {} m", query_.sphere.radius_m)));
  }

  void write_total(Job& job) const {
    Total total_m;
    job.add_up([&](Engine& engine, const Shares& shares) {
      total_m += total_length(engine, job.a().lines(), query_, shares);
    });
    summarise(job, total_m);
    io::Table table = job.table(1);
    table.add("length", io::FieldType::kReal, [&](std::size_t /*row*/) { return total_m.value(); });
    job.write(table);
  }

  void write_rows(Job& job) const {
    Total total_m;
    const auto write_batch = [&](const Lengths& lengths, const FeatureRange& features) {
      total_m += lengths.total_m;
      io::Table table = job.table(lengths.size());
      add_fid(table, "", job.a(), each_of(features));
      table.add("length", lengths.length_m);
      table.add("azimuth1", lengths.azimuth1);
      table.add("azimuth2", lengths.azimuth2);
      add_attributes(table, "", job.a(), each_of(features));
      job.write(table, features);
    };
    job.stream([&](Engine& engine, const Shares& shares) {
      length(engine, job.a().lines(), query_, {write_batch, shares});
    });
    summarise(job, total_m);
  }

  LengthOptions query_;
  bool total_only_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_length() { return std::make_unique<Length>(); }

}  // namespace geoarc::cli
