#include <fmt/core.h>

#include "engine/src/verbs/common/area_input.h"
#include "geoarc/total.h"

namespace geoarc::verbs {
namespace {

void measure(const Inputs& inputs, const Stream<Areas>& stream) {
  const AreaInput input(inputs.a());
  if (!input.grid) return area(inputs.engine, input.layer.polygons(), inputs.sphere, stream);
  const Column<double> of_cells = area(inputs.engine, *input.grid, inputs.sphere).area_m2;
  const auto take = [&](const FeatureRange& features) {
    const std::span cells(input.layer.fids.begin() + features.first, input.layer.fids.begin() + features.end);
    const Areas areas{io::make_column<double>(cells.size())};
    std::ranges::transform(cells, areas.area_m2.begin(), [&](std::int64_t cell) { return of_cells[cell]; });
    stream.take(areas, features);
  };
  if (!stream.shares) return take({0, std::ssize(input.layer.fids)});
  while (const std::optional<FeatureRange> share = stream.shares()) take(*share);
}

class Area final : public VerbWithTotals<Area> {
 public:
  void declare(Options& options) override {
    options.flag("total", "Write only the sum of all areas", total_only_);
  }

  ResultForm prepare(Settings& settings) override {
    settings.inputs.front().takes_grids = true;
    settings.inputs.front().checks_rings = settings.wants_summary;
    return {.may_lack_geometry = true, .can_be_drawn = false, .key = total_only_ ? "" : "fid"};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const auto take = [&](const Areas& areas, const FeatureRange& features) {
      total_m2_ += total(inputs.engine, areas.area_m2);
      if (total_only_) return;
      const FeatureAt feature_at = each_from(features.first);
      io::Table table = inputs.table(areas.size());
      add_fid(table, "", inputs.a(), feature_at);
      table.add("area", areas.area_m2);
      add_attributes(table, "", inputs.a(), feature_at);
      sink.take({std::move(table), features, feature_at});
    };
    measure(inputs, {take, inputs.shares});
  }

  auto totals() { return std::tie(total_m2_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    const double total_m2 = total_m2_.value();
    sink.report(
        fmt::format("{} in all, on {}", io::area_in_words(total_m2), surface_in_words(inputs.sphere)));
    if (!total_only_) return;
    io::Table table = inputs.table(1);
    table.add("area", io::FieldType::kReal, [total_m2](std::size_t /*row*/) { return total_m2; });
    sink.take({std::move(table)});
  }

 private:
  bool total_only_ = false;
  Total total_m2_;
};

const Registration kArea = Registration::of<Area>(
    52, {.name = "area",
         .purpose = "Measure polygons, or the cells of a mesh",
         .details = "One row for each feature: fid, and area in square metres. Where the polygons of one "
                    "feature overlap, that counts once.",
         .example = "geoarc area countries.shp --fields name",
         .inputs = {{"A", "Polygons, a mesh in netCDF, or a grid such as grid:0.25", io::Wanted::kPolygons}},
         .unused_options = {"values"}});

}  // namespace
}  // namespace geoarc::verbs
