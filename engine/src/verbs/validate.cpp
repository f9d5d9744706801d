#include "geoarc/validate.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/verbs/common/audited_rows.h"
#include "engine/src/verbs/common/contacts.h"

namespace geoarc::verbs {
namespace {

struct NamedCheck {
  const char* name;
  const char* failure;
  Check check;
  bool is_of_areas = false;  // Its errors are square metres.
};

std::vector<NamedCheck> checks_of(const Validation& validation, bool with_result) {
  std::vector<NamedCheck> checks = {{"on_arcs", "a point is off its arcs", validation.on_arcs},
                                    {"lengths", "a length differs", validation.lengths},
                                    {"complete", "a crossing has no row", validation.complete}};
  if (with_result) {
    checks.push_back({"dropped", "a row is missing from the result", validation.dropped});
    checks.push_back({"invented", "a row of the result is no contact", validation.invented});
    checks.push_back({"moved", "a row differs from the recomputed one", validation.moved});
  }
  if (validation.devices_agree)
    checks.push_back({"devices", "CPU and GPU differ", *validation.devices_agree});
  return checks;
}

// Runs area on polygons, clip if B is polygons, and near if it has a distance.
void add_other_verbs(const Inputs& inputs, const ValidateOptions& options, std::optional<double> within_m,
                     std::vector<NamedCheck>& checks) {
  Engine& engine = inputs.engine;
  const Lines a = inputs.a().lines();
  const Lines b = inputs.b().lines();
  for (const bool is_a : {true, false}) {
    const io::Layer& layer = is_a ? inputs.a() : inputs.b();
    if (layer.kind != io::GeometryKind::kPolygons || (!is_a && !inputs.has_b())) continue;
    Polygons polygons = layer.polygons();
    polygons.parallel_error_rad = 0;
    Check found = validate_areas(engine, polygons, area(engine, polygons, inputs.sphere), options);
    if (!is_a) {
      for (Finding& finding : found.first_failures) std::swap(finding.a_vertex, finding.b_vertex);
      if (found.worst) std::swap(found.worst->a_vertex, found.worst->b_vertex);
    }
    checks.push_back({is_a ? "a_areas" : "b_areas", "an area differs", found, true});
    if (is_a) continue;
    const VisitChecks visits =
        validate_visits(engine, a, polygons, clip(engine, a, polygons, inputs.sphere), options);
    checks.push_back({"visit_ends", "a visit starts or ends off its line or its zone's border", visits.ends});
    checks.push_back({"visit_lengths", "a visit's length differs", visits.lengths});
    checks.push_back({"insides", "a place is in a zone and no visit, or the reverse", visits.insides});
  }
  if (!within_m) return;
  const NearOptions query{.sphere = inputs.sphere, .within_m = *within_m, .measures = true};
  const PassChecks passes = inputs.has_b()
                                ? validate_passes(engine, a, b, *within_m, near(engine, a, b, query), options)
                                : validate_passes(engine, a, *within_m, near(engine, a, query), options);
  checks.push_back({"distances", "a pass's least distance differs", passes.distances});
  checks.push_back({"pass_ends", "a pass starts or ends off its line or off the limit", passes.ends});
  checks.push_back({"pass_lengths", "a pass's length differs", passes.lengths});
  checks.push_back({"in_range", "a place is in range and no pass, or the reverse", passes.complete});
}

std::string where(const Inputs& inputs, const Finding& finding) {
  const auto describe = [](const io::Layer& layer, std::int64_t vertex) {
    return vertex < 0 ? "" : layer.describe(Locator(layer.lines())(vertex));
  };
  const std::string a = describe(inputs.a(), finding.a_vertex);
  const std::string b = describe(inputs.b(), finding.b_vertex);
  return a + (a.empty() || b.empty() ? "" : " and ") + b;
}

void report(const Inputs& inputs, const Validation& validation, bool with_result, Sink& sink) {
  for (const auto& [subject, check] :
       {std::pair("point", &validation.on_arcs), std::pair("length", &validation.lengths)}) {
    if (!check->worst) continue;
    sink.report(fmt::format("Worst {}: {:.2f} nm from GeographicLib's, at {}", subject,
                            check->worst->error_m * 1e9, where(inputs, *check->worst)));
  }
  sink.report(
      fmt::format("Searched {} of {} for missing crossings: found {}, and {} within {} undecided",
                  grouped(validation.searched_arcs), counted(validation.arcs, "arc"),
                  grouped(validation.complete.checked), counted(validation.complete.undecided, "pair"),
                  validation.undecided_m < 1e-5 ? fmt::format("{:.3g} nm", validation.undecided_m * 1e9)
                                                : fmt::format("{:.2g} mm", validation.undecided_m * 1e3)));
  if (with_result) {
    sink.report(fmt::format("The same as recomputed, to the last bit: {} of {}",
                            grouped(validation.identical_rows), counted(validation.invented.checked, "row")));
  }
  if (!validation.devices_agree) sink.report("CPU and GPU were not compared, since no GPU is in use");
  if (const auto& wgs84 = validation.wgs84) {
    sink.report(fmt::format(
        "On WGS 84, lengths differ by {:+.3f}% in all, and by up to {:+.3f}% ({:+.6g} m) at {}",
        100 * wgs84->total, 100 * wgs84->greatest, wgs84->feature.error_m, where(inputs, wgs84->feature)));
  }
}

io::Table table_of(const Inputs& inputs, const std::vector<NamedCheck>& given) {
  io::Table table = inputs.table(given.size());
  const std::vector<NamedCheck>& checks = table.keep(given);
  table.add("check", io::FieldType::kText, [&checks](std::size_t row) { return checks[row].name; });
  for (const auto& [name, count] :
       {std::pair("checked", &Check::checked), std::pair("failed", &Check::failed),
        std::pair("undecided", &Check::undecided)})
    table.add(name, io::FieldType::kInteger64,
              [&checks, count = count](std::size_t row) { return checks[row].check.*count; });
  table.add("worst_nm", io::FieldType::kReal, [&checks](std::size_t row) {
    const auto& worst = checks[row].check.worst;
    return worst && !checks[row].is_of_areas ? std::round(worst->error_m * 1e11) / 100 : NAN;
  });
  const auto add_culprit = [&](const char* prefix, const io::Layer& layer, std::int64_t Finding::*vertex) {
    add_fid(table, prefix, layer, [&checks, &layer, vertex](std::size_t row) {
      const Check& check = checks[row].check;
      const Finding finding =
          check.worst.value_or(check.failed > 0 ? check.first_failures.front() : Finding{});
      return finding.*vertex < 0 ? kNone : Locator(layer.lines())(finding.*vertex).feature;
    });
  };
  add_culprit("a_", inputs.a(), &Finding::a_vertex);
  add_culprit("b_", inputs.b(), &Finding::b_vertex);
  return table;
}

// The first few of each kind, a line each.
std::string list_failures(const Inputs& inputs, const std::vector<NamedCheck>& checks) {
  std::string text;
  for (const NamedCheck& named : checks) {
    for (const Finding& finding : named.check.first_failures) {
      std::string size = named.is_of_areas ? " by " + io::area_in_words(finding.error_m)
                                           : fmt::format(" by {:.6g} nm", finding.error_m * 1e9);
      if (finding.error_m == 0) size.clear();
      const std::string place = where(inputs, finding);
      text += fmt::format("\n  {}{}{}{}", named.failure, size, place.empty() ? "" : ", at ", place);
    }
  }
  return text;
}

class Validate final : public Verb {
 public:
  void declare(Options& options) override {
    options.text("result", "FILE", "A table or layer with the columns of intersect, to audit", result_name_);
    options.number("tolerance", "LENGTH",
                   "What a point may be off by. Default and least: 10 nm, or 1 um on an ellipsoid",
                   query_.tolerance_m, parse_length_m);
    options.number("sample", "N", "The most arcs of A to search for missing rows. Default: 50000",
                   query_.sample, parse_count);
    options.number("seed", "N", "Picks that sample. Default: 1", query_.seed, parse_count);
    options.number("within", "LENGTH", "Also check near at this distance, without times or insides",
                   within_m_, parse_length_m);
    declare_contact_options(options, query_.query);
  }

  ResultForm prepare(Settings& settings) override {
    check_contact_options(settings, query_.query);
    if (!result_name_.empty()) settings.other_inputs = {result_name_};
    settings_ = &settings;
    return {.scope = Scope::kJob, .can_be_drawn = false};
  }

  void run(const Inputs& inputs, Sink& /*sink*/) override {
    query_.query.sphere = inputs.sphere;
    std::vector<ContactRow> rows;
    if (!result_name_.empty()) query_.result = rows = read_audited_rows(*settings_, result_name_, inputs);
    validation_ = inputs.has_b() ? validate(inputs.engine, inputs.a().lines(), inputs.b().lines(), query_)
                                 : validate(inputs.engine, inputs.a().lines(), query_);
    checks_ = checks_of(validation_, !result_name_.empty());
    add_other_verbs(inputs, query_, within_m_, checks_);
    const std::string failures = list_failures(inputs, checks_);
    if (!failures.empty()) failure_ = "validation failed:" + failures;
  }

  void finish(const Inputs& inputs, Sink& sink) override {
    report(inputs, validation_, !result_name_.empty(), sink);
    for (const NamedCheck& named : checks_) {
      if (const auto& worst = named.check.worst; worst && named.is_of_areas)
        sink.report(fmt::format("Worst area: {:.2g} m2 from GeographicLib's, at {}", worst->error_m,
                                where(inputs, *worst)));
    }
    sink.take({table_of(inputs, checks_)});
    if (failure_.empty()) sink.report("Passed");
  }

  std::string failure() const override { return failure_; }

 private:
  const Settings* settings_ = nullptr;
  ValidateOptions query_;
  std::string result_name_, failure_;
  std::optional<double> within_m_;
  Validation validation_;
  std::vector<NamedCheck> checks_;
};

const Registration kValidate = Registration::of<Validate>(
    90,
    {.name = "validate",
     .purpose = "Check contacts, lengths and areas against GeographicLib",
     .details = "Runs intersect and length, or audits a result, and exits with 1 if a check fails. It also "
                "runs area on polygons, "
                "clip if B is polygons, and near with --within. One row for each "
                "check: check, checked, failed, undecided, worst_nm, and a_fid and b_fid for the worst case.",
     .example = "geoarc validate rivers.shp coast.shp --result mouths.gpkg",
     .inputs = {{"A", "Lines, polygons or tracks"},
                {"B", "The same. Default: A against itself", io::Wanted::kLines, false}},
     .unused_options = {"fields", "values", "by", "annotate", "wkt"}});

}  // namespace
}  // namespace geoarc::verbs
