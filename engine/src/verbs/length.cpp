#include "geoarc/length.h"

#include <fmt/core.h>

#include "engine/src/verbs/common/stretches.h"

namespace geoarc::verbs {
namespace {

class Length final : public VerbWithTotals<Length> {
 public:
  void declare(Options& options) override {
    options.flag("total", "Write only the sum of all lengths, and of durations", total_only_);
  }

  ResultForm prepare(Settings& settings) override {
    settings.inputs.front().takes_antipodes = settings.ellipsoid && settings.ellipsoid->flattening != 0;
    return {.may_lack_geometry = true, .can_be_drawn = false, .key = total_only_ ? "" : "fid"};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const io::Layer& layer = inputs.a();
    query_.sphere = inputs.sphere;
    query_.times_s = layer.times_s;
    if (total_only_) missing_times_.look_in(layer);
    if (total_only_ && !has_durations(layer)) {
      total_m_ += total_length(inputs.engine, layer.lines(), query_, inputs.shares);
      return;
    }
    const auto take = [&](const Lengths& lengths, const FeatureRange& features) {
      total_m_ += lengths.total_m;
      total_s_ += lengths.total_s;
      if (total_only_) return;
      const FeatureAt feature_at = each_from(features.first);
      io::Table table = inputs.table(lengths.size());
      add_fid(table, "", layer, feature_at);
      table.add("length", lengths.length_m);
      table.add("azimuth1", lengths.azimuth1);
      table.add("azimuth2", lengths.azimuth2);
      if (has_durations(layer)) table.add("duration", lengths.duration_s);
      add_attributes(table, "", layer, feature_at);
      sink.take({std::move(table), features, feature_at});
    };
    length(inputs.engine, layer.lines(), query_, {take, inputs.shares});
  }

  auto totals() { return std::tie(total_m_, total_s_, missing_times_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    const double total_m = total_m_.value();
    const double total_s = total_s_.value();
    sink.report(fmt::format("{} in all, on {}", extent_in_words(inputs.a(), total_m, total_s),
                            surface_in_words(inputs.sphere)));
    if (!total_only_) return;
    io::Table table = inputs.table(1);
    table.add("length", io::FieldType::kReal, [total_m](std::size_t /*row*/) { return total_m; });
    if (has_durations(inputs.a()))
      table.add("duration", io::FieldType::kReal, [total_s](std::size_t /*row*/) { return total_s; });
    missing_times_.notify(inputs.a(), sink);
    sink.take({std::move(table)});
  }

 private:
  LengthOptions query_;
  bool total_only_ = false;
  Total total_m_, total_s_;
  MissingTimes missing_times_;
};

const Registration kLength = Registration::of<Length>(
    50,
    {.name = "length",
     .alias = "distance",
     .purpose = "Measure lines, and distances between pairs of points",
     .details = "One row for each feature: fid, length in metres, and azimuth1 and azimuth2, the headings at "
                "its start and end. Tracks with times add duration in seconds. A polygon's length is that of "
                "its rings. A table with lon1, lat1, lon2 and lat2 gives the distance for each row.",
     .example = "geoarc length routes.shp --fields name",
     .inputs = {{"A", "Lines, polygons, tracks or pairs of points"}},
     .unused_options = {"values"}});

}  // namespace
}  // namespace geoarc::verbs
