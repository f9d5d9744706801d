#include "geoarc/split.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/src/verbs/common/contacts.h"
#include "engine/src/verbs/common/stretches.h"

namespace geoarc::verbs {
namespace {

using io::FieldType;

LinePoint start_of(const Pieces& pieces, std::size_t row) {
  return {pieces.vertex[row], pieces.fraction[row], {pieces.lon[row], pieces.lat[row]}};
}

LinePoint end_of(const io::Layer& layer, AngleUnit unit, const Pieces& pieces, std::size_t row) {
  if (row + 1 < pieces.size() && pieces.number[row + 1] != 0) return start_of(pieces, row + 1);
  const std::int64_t last = *std::ranges::upper_bound(layer.part_offsets, pieces.vertex[row]) - 1;
  return {last, 0, io::in_unit(layer.vertices[last], layer.unit, unit)};
}

void add_times_and_values_at_ends(io::Table& table, const io::Layer& layer, const Pieces& pieces) {
  if (!layer.has_times && layer.values.empty()) return;
  const auto& vertices = table.keep(io::make_column<std::int64_t>(pieces.size()));
  const auto& fractions = table.keep(io::make_column<double>(pieces.size()));
  for (std::size_t row = 0; row < pieces.size(); ++row) {
    const LinePoint end = end_of(layer, table.unit, pieces, row);
    vertices[row] = end.vertex;
    fractions[row] = end.fraction;
  }
  const Places starts{pieces.vertex, pieces.fraction};
  const Places ends{vertices, fractions};
  add_time(table, "start_", layer, starts);
  add_time(table, "end_", layer, ends);
  if (layer.has_times) table.add("duration", pieces.duration_s);
  add_values(table, "start_", layer, starts);
  add_values(table, "end_", layer, ends);
}

class Split final : public VerbWithTotals<Split> {
 public:
  void declare(Options& options) override { declare_contact_options(options, contacts_); }

  ResultForm prepare(Settings& settings) override {
    check_contact_options(settings, contacts_);
    drop_columns_of_b(settings);
    io::ReadOptions& reading = settings.inputs.front();
    keeps_names_ = reading.returns_own_rows = reading.fields.empty();
    if (keeps_names_) reading.fields = {"all"};
    edge_error_m_ = reading.edge_error_m;
    return {.scope = settings.inputs.size() == 1 && contacts_.pairs != Pairs::kWithin ? Scope::kLayer
                                                                                      : Scope::kFeature};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const SplitOptions query{inputs.sphere,     contacts_.cross, contacts_.touch,
                             contacts_.overlap, contacts_.pairs, inputs.a().times_s};
    const auto take = [&](const Pieces& pieces, const FeatureRange& features) {
      pieces_ += pieces.size();
      parts_ += std::ranges::count(pieces.number, 0U);
      sink.take(rows_of(inputs, pieces, features));
    };
    const Operand a = inputs.first.lines(inputs.engine);
    if (inputs.has_b())
      return split(inputs.engine, a, inputs.second.lines(inputs.engine), query, {take, inputs.shares});
    split(inputs.engine, a, query, {take, inputs.shares});
  }

  auto totals() { return std::tie(parts_, pieces_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    sink.report(fmt::format("{} of {}, from {}", counted(pieces_, "piece"),
                            counted(parts_, inputs.a().kind == io::GeometryKind::kPolygons ? "ring" : "line"),
                            counted(pieces_ - parts_, "cut")));
  }

 private:
  ResultBatch rows_of(const Inputs& inputs, const Pieces& found, const FeatureRange& features) const {
    const io::Layer& layer = inputs.a();
    io::Table table = inputs.table(found.size());
    const Pieces& pieces = table.keep(found);
    const FeatureAt feature_at = features_of(layer, pieces.vertex);
    add_fid(table, "", layer, feature_at);
    table.add("part", FieldType::kInteger64,
              [&pieces, locate = Locator(layer.lines())](std::size_t row) mutable {
                return locate(pieces.vertex[row]).part;
              });
    table.add("piece", FieldType::kInteger64, [&pieces](std::size_t row) { return pieces.number[row]; });
    table.add("length", pieces.length_m);
    table.add("start_dist", pieces.start_dist_m);
    add_times_and_values_at_ends(table, layer, pieces);
    add_origin(table, "", layer, feature_at);
    add_fields(table, keeps_names_ ? "" : "a_", layer, feature_at, pieces.vertex);
    const LineAt lines = [&layer, unit = table.unit, &pieces](std::size_t row, std::vector<LonLat>& line) {
      append_stretch(layer, unit, start_of(pieces, row), end_of(layer, unit, pieces, row), line);
    };
    set_flat_lines(table, inputs.sphere, edge_error_m_, lines);
    table.wkt_in_csv = true;
    // Neighbouring pieces get different colours, or the map would not show the cuts.
    const auto every_other = [&](const char* label, std::uint32_t parity) {
      return drawing_of_lines(label, pieces.size(),
                              [&pieces, lines, parity](std::size_t row, std::vector<LonLat>& line) {
                                if (pieces.number[row] % 2 == parity) lines(row, line);
                              });
    };
    return {
        std::move(table), features, feature_at, {every_other("even piece", 0), every_other("odd piece", 1)}};
  }

  IntersectOptions contacts_;
  bool keeps_names_ = false;
  double edge_error_m_ = 0;
  std::size_t parts_ = 0, pieces_ = 0;
};

const Registration kSplit = Registration::of<Split>(
    15,
    {.name = "split",
     .purpose = "Cut lines where they meet other lines or borders",
     .details =
         "One row for each piece of a line of A, cut at its contacts with B or with A's own lines: fid, "
         "part, piece, length and start_dist in metres, and the piece as geometry. Tracks with times add "
         "start_time, end_time and duration in seconds. All of A's attributes are copied, under their own "
         "names, unless --fields picks some.",
     .example = "geoarc split rivers.shp countries.shp -o reaches.gpkg",
     .inputs = {{"A", "Lines, polygons or tracks"},
                {"B", "The same. Default: A against itself", io::Wanted::kLines, false}}});

}  // namespace
}  // namespace geoarc::verbs
