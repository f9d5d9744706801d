#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/exact_terms.h"
#include "engine/src/table/mesh/lon_lat_cells.h"
#include "engine/src/verbs/common/area_input.h"
#include "geoarc/densify.h"

namespace geoarc::verbs {
namespace {

// Only the rows whose features the layers have, with the layers' numbers for them.
Overlay in_layers(const Overlay& found, const AreaInput& a, const AreaInput& b, bool is_one_layer) {
  if (!a.lacks_cells && !b.lacks_cells && !(is_one_layer && a.grid)) return found;
  BigVector<std::size_t> kept;
  io::Buffer<std::int64_t> in_a;
  io::Buffer<std::uint32_t> in_b;
  for (std::size_t row = 0; row < found.size(); ++row) {
    const std::int64_t of_a = a.to_layer(found.a[row]);
    const std::int64_t of_b = b.to_layer(found.b[row]);
    if (of_a == kNone || of_b == kNone || (is_one_layer && of_a >= of_b)) continue;
    kept.push_back(row);
    in_a.push_back(of_a);
    in_b.push_back(static_cast<std::uint32_t>(of_b));
  }
  return {in_a.release(), in_b.release(), io::gather(found.area_m2, kept), io::gather(found.a_share, kept),
          io::gather(found.b_share, kept)};
}

// One side of the pieces. A grid's cells become polygons only as their pieces are asked for.
class PieceInput {
 public:
  PieceInput(const io::Layer& layer, const Sphere& sphere, double edge_error_m)
      : layer_(layer), sphere_(sphere), edge_error_m_(edge_error_m) {}

  struct Features {
    io::Layer boxes;
    PreparedPolygons polygons;
    std::vector<std::int64_t> numbers;
  };

  // For any thread.
  Features features(std::vector<std::int64_t> numbers) const {
    if (!layer_.vertices.empty()) {
      std::call_once(is_prepared_, [&] { polygons_.emplace(layer_.polygons(), sphere_); });
      return {{}, *polygons_, std::move(numbers)};
    }
    for (std::int64_t& feature : numbers) feature = layer_.fids[feature];
    const io::Layer boxes = io::followed_boxes(*layer_.mesh, numbers, edge_error_m_, layer_.radius_m);
    std::iota(numbers.begin(), numbers.end(), 0);
    return {boxes, PreparedPolygons(boxes.polygons(), sphere_), std::move(numbers)};
  }

 private:
  const io::Layer& layer_;
  Sphere sphere_;
  double edge_error_m_;
  mutable std::once_flag is_prepared_;
  mutable std::optional<PreparedPolygons> polygons_;
};

void set_pieces(io::Table& table, const Overlay& rows,
                const std::array<std::shared_ptr<const PieceInput>, 2>& sides,
                const DensifyOptions& drawing) {
  table.set_shape_blocks(
      io::ShapeType::kPolygon, [&rows, sides, drawing](std::size_t first_row, std::span<io::Shape> shapes) {
        thread_local Engine engine(
            {.device = Device::kCpu, .threads = 1});  // Blocks of rows are filled on several threads at once.
        const auto in_block = [&](const auto& features) {
          return std::vector<std::int64_t>(features.begin() + first_row,
                                           features.begin() + first_row + shapes.size());
        };
        const PieceInput::Features a = sides[0]->features(in_block(rows.a));
        const PieceInput::Features b = sides[1]->features(in_block(rows.b));
        const OverlayPieces pieces =
            overlay_pieces(a.polygons, a.numbers, b.polygons, b.numbers, drawing.sphere.unit);
        const Densified flat = densify(engine, pieces.polygons(), drawing);
        for (std::size_t row = 0; row < shapes.size(); ++row) shapes[row].add_feature(flat, row);
      });
}

const io::Field& value_column(const io::Layer& layer, const std::string& name) {
  auto found = std::ranges::find(layer.fields, name, &io::Field::name);
  if (found == layer.fields.end())
    found = std::ranges::find(layer.fields, io::lower_case(name),
                              [](const io::Field& field) { return io::lower_case(field.name); });
  if (found == layer.fields.end()) {
    std::vector<std::string> names = layer.column_names;
    std::erase(names, "");
    throw UsageError(fmt::format("--value: {} has no column {}. It has {}", layer.name, io::in_quotes(name),
                                 names.empty() ? "none" : io::quoted_list(names)));
  }
  if (found->type > io::FieldType::kReal && !io::is_all_null(*found))
    throw UsageError(
        fmt::format("--value: the column {} of {} does not hold numbers", io::in_quotes(name), layer.name));
  return *found;
}

// For one feature of B.
struct CoveredTotals {
  io::ExactTerms area_m2, share;

  auto members() { return std::tie(area_m2, share); }
};

// Likewise, over the features of A that have a value.
struct ValueTotals {
  io::ExactTerms area_m2, times_area, times_share;

  auto members() { return std::tie(area_m2, times_area, times_share); }

  // The remainder of a first quotient corrects it, so that equal values have just that mean.
  double mean() const {
    const double first = times_area.value() / area_m2.value();
    if (!std::isfinite(first)) return first;
    io::ExactTerms remainder = times_area;
    for (const double term : area_m2.terms) remainder.add_product(-first, term);
    return first + remainder.value() / area_m2.value();
  }
};

class OverlayVerb final : public VerbWithTotals<OverlayVerb> {
 public:
  void declare(Options& options) override {
    options.flag("total",
                 "Write one row for each feature of B: b_fid, and the area and b_share that A covers",
                 totals_only_);
    options.text("value", "COLUMN",
                 "With --total: add this column of A as its mean by area, and its sum by a_share", value_);
    options.flag("no-geometry", "Leave out the pieces, which take far longer than their areas",
                 skips_geometry_);
  }

  ResultForm prepare(Settings& settings) override {
    const bool has_b = settings.inputs.size() > 1;
    if (totals_only_ && !has_b)
      throw UsageError("--total needs two inputs. For the overlaps within one, use --by a_fid");
    if (!value_.empty() && !totals_only_)
      throw UsageError("--value needs --total. To copy a column into each row, use --fields");
    for (io::ReadOptions& input : settings.inputs) {
      input.takes_grids = true;
      input.checks_rings = settings.wants_summary;
    }
    if (!value_.empty()) settings.inputs.front().fields_if_present.push_back(value_);
    settings.inputs.back().keeps_repeated_cells = has_b;
    edge_errors_m_ = {settings.inputs.front().edge_error_m, settings.inputs.back().edge_error_m};
    wants_summary_ = settings.wants_summary;
    return {.may_lack_geometry = totals_only_ || skips_geometry_,
            .key = totals_only_ ? "b_fid" : "",
            .gives_weights = has_b && !totals_only_};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const AreaInput a(inputs.a());
    const AreaInput b(inputs.b());
    const io::Field* const values = value_.empty() ? nullptr : &value_column(a.layer, value_);
    covered_.resize(totals_only_ ? b.layer.feature_count() : 0);
    of_values_.resize(values != nullptr ? covered_.size() : 0);
    const std::array sides = {std::make_shared<const PieceInput>(a.layer, inputs.sphere, edge_errors_m_[0]),
                              std::make_shared<const PieceInput>(b.layer, inputs.sphere, edge_errors_m_[1])};
    const auto take = [&](const Overlay& found, const FeatureRange& features) {
      io::Table table = inputs.table(0);
      const Overlay& rows = table.keep(in_layers(found, a, b, !inputs.has_b()));
      ResultBatch batch = batch_of(inputs, table.without_columns(rows.size()), rows, sides);
      batch.features = a.to_layer(features);
      pairs_ += rows.size();
      if (wants_summary_) area_m2_ += total(inputs.engine, rows.area_m2);
      if (totals_only_) add_to_totals(rows, values);
      if (totals_only_) batch.drop_rows();
      sink.take(batch);
    };
    const Stream<Overlay> stream{take, a.to_engine(inputs.shares)};
    const AreaLayer second = b.grid ? AreaLayer(*b.grid) : inputs.second.areas(inputs.engine);
    if (!inputs.has_b() && !a.grid)
      return overlay(inputs.engine, std::get<Operand>(second), inputs.sphere, stream);
    overlay(inputs.engine, a.grid ? AreaLayer(*a.grid) : a.layer.polygons(), second, inputs.sphere, stream);
  }

  auto totals() { return std::tie(pairs_, area_m2_, covered_, of_values_); }

  void finish(const Inputs& inputs, Sink& sink) override {
    sink.report(
        fmt::format("{}, {} in all", counted(pairs_, "overlap"), io::area_in_words(area_m2_.value())));
    if (!totals_only_) return;
    io::Table table = inputs.table(covered_.size());
    const auto& covered = table.keep(std::move(covered_));
    const auto& of_values = table.keep(std::move(of_values_));
    const auto or_zero = [](const io::ExactTerms& sum) { return sum.terms.empty() ? 0 : sum.value(); };
    add_fid(table, "b_", inputs.b(), each_from(0));
    table.add("area", io::FieldType::kReal,
              [=, &covered](std::size_t row) { return or_zero(covered[row].area_m2); });
    table.add("b_share", io::FieldType::kReal,
              [=, &covered](std::size_t row) { return or_zero(covered[row].share); });
    if (!value_.empty()) {
      table.add("mean", io::FieldType::kReal,
                [&of_values](std::size_t row) { return of_values[row].mean(); });
      table.add("sum", io::FieldType::kReal,
                [=, &of_values](std::size_t row) { return or_zero(of_values[row].times_share); });
    }
    add_attributes(table, "b_", inputs.b(), each_from(0));
    sink.take({std::move(table)});
  }

 private:
  ResultBatch batch_of(const Inputs& inputs, io::Table table, const Overlay& rows,
                       const std::array<std::shared_ptr<const PieceInput>, 2>& sides) const {
    add_fid(table, "a_", inputs.a(), listed(rows.a));
    add_fid(table, "b_", inputs.b(), listed(rows.b));
    table.add("area", rows.area_m2);
    table.add("a_share", rows.a_share);
    table.add("b_share", rows.b_share);
    add_attributes(table, "a_", inputs.a(), listed(rows.a));
    add_attributes(table, "b_", inputs.b(), listed(rows.b));
    io::Table drawn = table;
    set_pieces(drawn, rows, sides,
               {inputs.sphere, std::max(std::ranges::min(edge_errors_m_), 1e-10 * inputs.sphere.radius_m)});
    std::vector drawings = {by_zone(drawing_of_shapes("overlap", drawn), listed(rows.b))};
    return {.rows = skips_geometry_ ? std::move(table) : std::move(drawn),
            .feature_at = listed(rows.a),
            .drawings = std::move(drawings)};
  }

  void add_to_totals(const Overlay& rows, const io::Field* values) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      covered_[rows.b[row]].area_m2 += rows.area_m2[row];
      covered_[rows.b[row]].share += rows.b_share[row];
      if (values == nullptr || values->is_null[rows.a[row]] != 0) continue;
      const double value = io::number_at(*values, rows.a[row]);
      if (std::isnan(value)) continue;
      ValueTotals& own = of_values_[rows.b[row]];
      own.area_m2 += rows.area_m2[row];
      own.times_area.add_product(value, rows.area_m2[row]);
      own.times_share.add_product(value, rows.a_share[row]);
    }
  }

  bool totals_only_ = false, skips_geometry_ = false, wants_summary_ = false;
  std::string value_;
  std::array<double, 2> edge_errors_m_{};
  std::uint64_t pairs_ = 0;
  Total area_m2_;
  std::vector<CoveredTotals> covered_;
  std::vector<ValueTotals> of_values_;
};

const Registration kOverlay = Registration::of<OverlayVerb>(
    25, {.name = "overlay",
         .purpose = "Find the area that polygons share, and weights for regridding",
         .details = "One row for each two polygons that overlap: a_fid, b_fid, area in square metres, and "
                    "a_share and b_share, that area over "
                    "each polygon's own. The geometry is the piece that they share. With one input, the "
                    "overlaps of its own features. For two "
                    "meshes, -o FILE.nc writes conservative weights from A to B: for ESMF, xESMF and NCO or, "
                    "with --lco CONVENTION=SCRIP, for CDO.",
         .example = "geoarc overlay countries.shp airspace.geojson --fields name -o pieces.gpkg",
         .inputs = {{"A", "Polygons, a mesh in netCDF, or a grid such as grid:0.25", io::Wanted::kPolygons},
                    {"B", "The same", io::Wanted::kPolygons, false}},
         .unused_options = {"values"},
         .can_give_weights = true});

}  // namespace
}  // namespace geoarc::verbs
