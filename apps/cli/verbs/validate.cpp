#include "geoarc/validate.h"

#include <fmt/core.h>

#include <cmath>

#include "columns.h"
#include "geoarc/io/write.h"
#include "job.h"
#include "options.h"
#include "verbs.h"
#include "verbs/contact_table.h"
#include "verbs/result_rows.h"

namespace geoarc::cli {
namespace {

struct NamedCheck {
  const char* name;
  const char* failure;
  const Check* check;
};

std::vector<NamedCheck> checks_of(const Validation& validation, bool with_result) {
  std::vector<NamedCheck> checks = {{"on_arcs", "a point is off its arcs", &validation.on_arcs},
                                    {"lengths", "a length differs", &validation.lengths},
                                    {"complete", "a crossing has no row", &validation.complete}};
  if (with_result) {
    checks.push_back({"dropped", "a row is missing from the result", &validation.dropped});
    checks.push_back({"invented", "a row of the result is no contact", &validation.invented});
    checks.push_back({"moved", "a row differs from the recomputed one", &validation.moved});
  }
  if (validation.devices_agree)
    checks.push_back({"devices", "CPU and GPU differ", &*validation.devices_agree});
  return checks;
}

std::string where(const Job& job, const Finding& finding) {
  const auto describe = [](const io::Layer& layer, std::int64_t vertex) {
    return vertex < 0 ? "" : layer.describe(Locator(layer.lines())(vertex));
  };
  const std::string a = describe(job.a(), finding.a_vertex);
  const std::string b = describe(job.b(), finding.b_vertex);
  return a + (a.empty() || b.empty() ? "" : " and ") + b;
}

void summarise(Job& job, const Validation& validation, bool with_result) {
  Summary& summary = job.summary();
  for (const auto& [subject, check] :
       {std::pair("point", &validation.on_arcs), std::pair("length", &validation.lengths)}) {
    if (!check->worst) continue;
    summary.add(fmt::format("Worst {}: {:.2f} nm from GeographicLib's, at {}", subject,
                            check->worst->error_m * 1e9, where(job, *check->worst)));
  }
  summary.add(
      fmt::format("Searched {} of {} for missing crossings: found {}, and {} within {:.3g} nm undecided",
                  grouped(validation.searched_arcs), counted(validation.arcs, "arc"),
                  grouped(validation.complete.checked), counted(validation.complete.undecided, "pair"),
                  validation.tolerance_m * 1e9));
  if (with_result) {
    summary.add(fmt::format("The same as recomputed, to the last bit: {} of {}",
                            grouped(validation.identical_rows), counted(validation.invented.checked, "row")));
  }
  if (!validation.devices_agree) summary.add("CPU and GPU were not compared, since no GPU is in use");
  if (const auto& wgs84 = validation.wgs84) {
    summary.add(fmt::format(
        "On WGS 84, lengths differ by {:+.3f}% in all, and by up to {:+.3f}% ({:+.6g} m) at {}",
        100 * wgs84->total, 100 * wgs84->greatest, wgs84->feature.error_m, where(job, wgs84->feature)));
  }
}

io::Table table_of(const Job& job, const std::vector<NamedCheck>& checks) {
  io::Table table = job.table(checks.size());
  table.add("check", io::FieldType::kText, [&](std::size_t row) { return checks[row].name; });
  for (const auto& [name, count] :
       {std::pair("checked", &Check::checked), std::pair("failed", &Check::failed),
        std::pair("undecided", &Check::undecided)}) {
    table.add(name, io::FieldType::kInteger64,
              [&, count = count](std::size_t row) { return checks[row].check->*count; });
  }
  table.add("worst_nm", io::FieldType::kReal, [&](std::size_t row) {
    const auto& worst = checks[row].check->worst;
    return worst ? std::round(worst->error_m * 1e11) / 100 : NAN;
  });
  const auto add_culprit = [&](const char* prefix, const io::Layer& layer, std::int64_t Finding::*vertex) {
    add_fid(table, prefix, layer, [&checks, &layer, vertex](std::size_t row) {
      const Check& check = *checks[row].check;
      const Finding finding =
          check.worst.value_or(check.failed > 0 ? check.first_failures.front() : Finding{});
      return finding.*vertex < 0 ? kNoFeature : Locator(layer.lines())(finding.*vertex).feature;
    });
  };
  add_culprit("a_", job.a(), &Finding::a_vertex);
  add_culprit("b_", job.b(), &Finding::b_vertex);
  return table;
}

// The first few of each kind.
void list_failures(Job& job, const std::vector<NamedCheck>& checks) {
  for (const NamedCheck& named : checks) {
    for (const Finding& finding : named.check->first_failures) {
      const std::string size = finding.error_m > 0 ? fmt::format(" by {:.6g} nm", finding.error_m * 1e9) : "";
      const std::string place = where(job, finding);
      print_message(
          fmt::format("geoarc: {}{}{}{}", named.failure, size, place.empty() ? "" : ", at ", place));
    }
  }
}

class Validate final : public Verb {
 public:
  VerbInfo info() const override {
    return {.name = "validate",
            .purpose = "Check contacts and lengths against GeographicLib",
            .details =
                "Runs intersect and length, or audits a result, and exits with 1 if a check fails. One row "
                "for each "
                "check: check, checked, failed, undecided, worst_nm, and a_fid and b_fid for the worst case.",
            .example = "geoarc validate rivers.shp coast.shp --result mouths.gpkg",
            .inputs = {{.name = "A", .help = "Lines, polygons or tracks"},
                       {.name = "B", .help = "The same. Default: A against itself", .required = false}},
            .is_shared = false};
  }

  void declare(Options& options) override {
    options.text("--result", "FILE", "A table or layer with the columns of intersect, to audit",
                 result_path_);
    options.number("--tolerance", "LENGTH", "What a point may be off by. Default and least: 10 nm",
                   query_.tolerance_m, parse_length_m);
    options.value("--sample", "N", "The most arcs of A to search for missing crossings. Default: 50000",
                  [this](const std::string& text) { query_.sample = parse_count(text); });
    options.value("--seed", "N", "Picks that sample. Default: 1",
                  [this](const std::string& text) { query_.seed = parse_count(text); });
    options.value("--kind", "LIST", "As it was given to intersect. Default: all",
                  [this](const std::string& text) { select_kinds(text, query_.query); });
    options.choice("--pairs", "all|between|within", "As it was given to intersect. Default: all",
                   query_.query.pairs);
  }

  void run(Job& job) override {
    if (job.has_b() && query_.query.pairs != Pairs::kAll) throw UsageError("--pairs is for a single input");
    const bool with_result = !result_path_.empty();
    if (with_result) io::check_table_target(job.settings().output, io::input_files(result_path_));
    job.read();
    query_.query.sphere = job.sphere();
    std::vector<ContactRow> rows;
    if (with_result) query_.result = rows = read_result_rows(job, result_path_);
    const Validation validation = job.compute([&](Engine& engine) {
      return job.has_b() ? validate(engine, job.a().lines(), job.b().lines(), query_)
                         : validate(engine, job.a().lines(), query_);
    });
    summarise(job, validation, with_result);
    const std::vector<NamedCheck> checks = checks_of(validation, with_result);
    try {
      job.write(table_of(job, checks));
    } catch (const io::OutputClosed&) {
      if (validation.passed()) throw;  // A closed pipe must not turn a failure into success.
    }
    if (validation.passed()) return job.summary().add("Passed");
    job.finish();
    list_failures(job, checks);
    throw Error("validation failed");
  }

 private:
  static std::uint64_t parse_count(const std::string& text) {
    const double count = parse_positive(text);
    if (count != std::floor(count) || count > 0x1p53)
      throw UsageError(fmt::format("'{}' is not a whole number", text));
    return static_cast<std::uint64_t>(count);
  }

  ValidateOptions query_;
  std::string result_path_;
};

}  // namespace

std::unique_ptr<Verb> make_validate() { return std::make_unique<Validate>(); }

}  // namespace geoarc::cli
