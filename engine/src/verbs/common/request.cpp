#include "engine/src/verbs/common/request.h"

#include <fmt/core.h>

#include "engine/src/table/geometry/crs.h"
#include "geoarc/snap.h"

namespace geoarc::verbs {
namespace {

void snap_together(Engine& engine, std::span<io::Layer> layers, double distance_m, Sink& sink) {
  const bool has_b = layers.size() > 1;
  try {
    const Snapped snapped = snap(engine, layers[0].points(), has_b ? layers[1].points() : Points(),
                                 {.distance_m = distance_m, .radius_m = layers[0].radius_m});
    layers[0].vertices = snapped.a;
    if (has_b) layers[1].vertices = snapped.b;
    sink.report(fmt::format("Snapped {} of {} vertices, each by at most {}", grouped(snapped.moved),
                            grouped(snapped.a.size() + snapped.b.size()), length_in_words(distance_m)));
  } catch (const CoordinateError& error) {
    const io::Layer& layer = layers[error.input()];
    throw layer.refusal(Locator(layer.lines())(error.place().feature), error.reason());
  }
}

[[noreturn]] void refuse_annotation() {
  throw UsageError("--annotate needs a result with rows for the features of an input");
}

}  // namespace

const VerbEntry& find_verb(std::string_view name) {
  std::vector<std::string_view> names;
  for (const VerbEntry& entry : all_verbs()) {
    if (name == entry.info.name || (name == entry.info.alias && !name.empty())) return entry;
    names.emplace_back(entry.info.name);
  }
  std::string list;
  for (const std::string_view known : names) list.append(list.empty() ? "" : ", ").append(known);
  const std::string_view closest = closest_name(name, names);
  throw UsageError(fmt::format(
      "'{}' is not a verb. {}", name,
      closest.empty() ? "The first word is one of: " + list : fmt::format("Did you mean {}?", closest)));
}

Request::Request(const VerbEntry& entry) : info_(entry.info), verb_(entry.make()) {
  verb_->declare(options_);
  options_.set_group("Results");
  options_.add({"by", "LIST", "A row for each value of these columns, with a count and totals", Arity::kList,
                [this](Values names, Side) { by_.insert(by_.end(), names.begin(), names.end()); }});
  options_.flag("annotate", "Write the first input's own rows, and the results beside them",
                wants_annotation_);
  options_.flag("wkt", "Write the geometry in CSV too, as a pipe to another verb needs", wants_wkt_);
  shared_.emplace(options_);
}

void Request::prepare(std::size_t input_count, bool wants_summary) {
  std::vector<io::Wanted> wanted;
  for (const InputInfo& input : info_.inputs) {
    if (wanted.size() == input_count && input.is_required)
      throw UsageError(fmt::format("the input {} is missing", input.name));
    if (wanted.size() < input_count) wanted.push_back(input.wanted);
  }
  settings_ = shared_->settle(wanted);
  settings_.wants_summary = wants_summary;
  form_ = verb_->prepare(settings_);
  if (!by_.empty() || wants_annotation_) form_.gives_weights = false;
  if (settings_.snaps() || form_.scope != Scope::kLayer) form_.reach.reset();
  if (settings_.snaps() && form_.scope == Scope::kFeature) form_.scope = Scope::kLayer;
  if (!by_.empty()) {
    if (wants_annotation_ || wants_wkt_)
      throw UsageError("--by leaves no rows for --annotate, and no geometry for --wkt");
    grouping_.emplace(by_, settings_);
    form_.may_lack_geometry = true;
    form_.grid.reset();
    form_.key = "";
  }
  if (wants_annotation_ && (form_.grid || form_.scope == Scope::kJob)) refuse_annotation();
  if (wants_annotation_) annotation_.emplace(settings_.inputs[described_input()]);
  if (wants_annotation_ || wants_wkt_) settings_.inputs[described_input()].finds_variety = true;
}

// Stands between the verb and the driver's sink.
class Request::Reshaper final : public Sink {
 public:
  Reshaper(Request& request, const Inputs& inputs, Sink& sink)
      : request_(request), inputs_(inputs), sink_(sink) {
    if (request.annotation_) request.annotation_->restart();
  }

  void take(const ResultBatch& given) override {
    if (!given.rows) return sink_.take(given);
    ResultBatch batch = given;
    io::Table& rows = *batch.rows;
    if (batch.drawings.empty() && rows.shape_type() != io::ShapeType::kNone)
      batch.drawings = {drawing_of_shapes(request_.info_.name, rows)};
    const io::Layer& described = request_.described_input() == 0 ? inputs_.a() : inputs_.b();
    if (request_.described_input() == 1) {
      batch.features = {0, static_cast<std::int64_t>(rows.rows())};
      batch.feature_at = each_from(0);
    }
    if (request_.grouping_) {
      request_.grouping_->add(inputs_, batch);
      batch.drop_rows();
    } else if (request_.annotation_) {
      if (!batch.feature_at) refuse_annotation();
      batch = request_.annotation_->annotated(inputs_, described, batch);
    } else if (request_.wants_wkt_ && rows.shape_type() == io::ShapeType::kNone) {
      if (!batch.feature_at) throw UsageError("this result has no geometry for --wkt to write");
      set_own_shapes(rows, described, batch.feature_at);
    }
    if (request_.wants_wkt_) batch.rows->wkt_in_csv = true;
    sink_.take(batch);
  }
  void report(const std::string& line) override { sink_.report(line); }
  void notify(const std::string& notice) override { sink_.notify(notice); }

 private:
  Request& request_;
  const Inputs& inputs_;
  Sink& sink_;
};

std::string Request::totals_to_bytes() {
  return io::to_bytes(std::pair(verb_->totals_to_bytes(), grouping_ ? grouping_->to_bytes() : ""));
}

void Request::merge_totals(std::string_view bytes) {
  const auto [totals, groups] = io::from_bytes<std::pair<std::string_view, std::string_view>>(bytes);
  verb_->merge_totals(totals);
  if (grouping_) grouping_->merge(groups);
}

void snap_inputs(const Settings& settings, Engine& engine, std::span<io::Layer> layers, Sink& sink) {
  for (std::size_t input = 0; input < layers.size(); ++input) {
    if (const auto own_m = settings.snap_m.at(input + 1))
      snap_together(engine, layers.subspan(input, 1), *own_m, sink);
  }
  if (settings.snap_m[0]) snap_together(engine, layers, *settings.snap_m[0], sink);
}

Sphere Request::sphere_for(const io::Layer& first) const {
  const std::optional<Ellipsoid>& ellipsoid = settings_.ellipsoid;
  if (ellipsoid && !settings_.radius_m && !io::is_same_body(first.radius_m, kEarthRadiusM))
    throw InputError(fmt::format(
        "{} is not on Earth, which this --ellipsoid describes. Give its own, as A,1/F", first.name));
  return ellipsoid ? ellipsoid->in(settings_.unit) : Sphere{first.radius_m, settings_.unit};
}

void Request::run(Engine& engine, const Input& a, const Input& b, const Shares& shares, Sink& sink) {
  const Inputs inputs{engine, a, b, sphere_for(a.layer), shares};
  Reshaper reshaper(*this, inputs, sink);
  try {
    verb_->run(inputs, reshaper);
  } catch (const CoordinateError& error) {
    throw(error.input() == 0 ? a : b).layer.refusal(error.place(), error.reason());
  }
}

void Request::finish(Engine& engine, const Input& a, const Input& b, Sink& sink) {
  const Inputs inputs{engine, a, b, sphere_for(a.layer)};
  Reshaper reshaper(*this, inputs, sink);
  verb_->finish(inputs, reshaper);
  if (grouping_) sink.take({grouping_->table(inputs)});
  if (annotation_ && !annotation_->renamed().empty())
    sink.report("The input has these names too, so the result's are " +
                io::quoted_list(annotation_->renamed()));
  const std::string& where = settings_.inputs.front().where;
  if (inputs.has_b() && b.layer.fids.empty() && !where.empty() && where == settings_.inputs.back().where)
    sink.notify(fmt::format(
        "{}: --where leaves none of its features. For the first input alone, give --a-where.", b.layer.name));
}

}  // namespace geoarc::verbs
