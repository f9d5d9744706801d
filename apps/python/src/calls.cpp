#include "apps/python/src/calls.h"

#include <fmt/core.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <set>

#include "engine/src/table/columns/whole_columns.h"
#include "engine/src/verbs/common/request.h"

namespace geoarc::python {
namespace {

using Keywords = std::vector<std::pair<std::string, std::vector<std::string>>>;
using Sources = std::vector<Source*>;

void set_options(verbs::Options& options, const Keywords& keywords) {
  for (const auto& [keyword, values] : keywords) {
    std::string name = keyword == "while_" ? "while" : keyword;
    std::ranges::replace(name, '_', '-');
    const verbs::Option* option = options.find(name);
    if (option == nullptr)
      throw UsageError(
          fmt::format("--{} is not an option of this verb{}", name, options.suggestion_for(name)));
    if (values.empty() != (option->arity == verbs::Arity::kFlag) && option->arity != verbs::Arity::kList)
      throw UsageError(fmt::format(
          "--{} takes {}", name, values.empty() ? "a value: " + std::string(option->form) : "True or False"));
    options.set(name, values);
  }
}

class MemorySink final : public verbs::Sink {
 public:
  void take(const verbs::ResultBatch& batch) override {
    if (!batch.rows) return;
    tables.push_back(*batch.rows);
    for (std::size_t row = 0; result->annotated && row < batch.rows->rows(); ++row)
      result->own_rows.push_back(result->inputs[*result->annotated]->layer.fids[batch.feature_at(row)]);
  }
  void report(const std::string& /*line*/) override {}
  void notify(const std::string& notice) override { result->notices.push_back(notice); }

  std::shared_ptr<Result> result = std::make_shared<Result>();
  std::vector<io::Table> tables;
};

// In the order of their addresses, so that two calls cannot wait for each other.
std::vector<std::unique_lock<std::mutex>> lock(const Sources& sources) {
  std::vector<std::unique_lock<std::mutex>> locks;
  for (Source* source : std::set(sources.begin(), sources.end())) locks.emplace_back(source->mutex);
  return locks;
}

io::ReadJob job_for(const std::string& name, const io::ReadOptions& options, const Engine& engine) {
  return {.name = name,
          .path = "",
          .options = options,
          .threads = engine.threads(),
          .advance = [](double) {},
          .crs_library = &crs_library()};
}

void read(const Sources& sources, const verbs::Settings& settings, io::Checks checks, Engine& engine,
          MemorySink& sink) {
  std::vector<io::ReadJob> jobs;
  for (const io::ReadOptions& options : settings.inputs)
    jobs.push_back(job_for(jobs.empty() ? "first input" : "second input", options, engine));
  Result& result = *sink.result;
  result.threads = engine.threads();
  result.inputs = io::read_sources(std::vector<io::MemorySource*>(sources.begin(), sources.end()), jobs,
                                   settings.radius_m, checks);
  for (std::size_t input = 0; input < jobs.size(); ++input) {
    io::Layer& layer = result.inputs[input]->layer;
    std::ranges::move(std::exchange(layer.notices, {}), std::back_inserter(result.notices));
    layer.name = layer.sources.front().path =
        jobs[input].name;  // One that is kept may have been the other input.
  }
  if (!settings.snaps()) return;
  std::vector<io::Layer> layers;
  for (const auto& input : result.inputs) layers.push_back(input->layer);
  verbs::snap_inputs(settings, engine, layers, sink);
  for (std::size_t input = 0; input < layers.size(); ++input)
    result.inputs[input] = std::make_shared<io::SourceLayer>(io::SourceLayer{std::move(layers[input])});
}

std::shared_ptr<Result> run_with(io::Checks checks, const std::string& verb, const Sources& sources,
                                 const Keywords& keywords, Engine& engine, Source* other) {
  verbs::Request request(verbs::find_verb(verb));
  set_options(request.options(), keywords);
  request.prepare(sources.size(), false);
  request.settings().read_other = [&](const std::string& name, const io::ReadOptions& options) {
    io::MemorySource* const source = other;
    return io::read_sources({&source, 1}, std::array{job_for(name, options, engine)}, std::nullopt,
                            io::Checks::kAll)
        .front()
        ->layer;
  };
  // Without an index to go by, a missing length or total would shift the rest.
  const bool has_row_for_each = verb == "length" || request.described_input() == 1;
  request.settings().inputs[request.described_input()].keeps_empty_features |=
      has_row_for_each && *request.form().key != '\0';
  MemorySink sink;
  if (request.annotates()) sink.result->annotated = request.described_input();
  read(sources, request.settings(), checks, engine, sink);
  const auto input = [&](std::size_t index) {
    io::SourceLayer& source = *sink.result->inputs[index];
    return verbs::Input(source.layer,
                        sources[index]->is_kept && !request.settings().snaps() ? &source.index : nullptr);
  };
  request.run(engine, input(0), input(sources.size() - 1), {}, sink);
  request.finish(engine, input(0), input(sources.size() - 1), sink);
  if (!request.failure().empty()) throw Error(request.failure());
  sink.result->table = io::concatenate(std::move(sink.tables));
  sink.result->key = request.form().key;
  return sink.result;
}

std::shared_ptr<Result> run(const std::string& verb, const Sources& sources, const Keywords& keywords,
                            Engine& engine, Source* other) {
  const auto locks = lock(sources);
  try {
    return run_with(io::Checks::kWhereCheap, verb, sources, keywords, engine, other);
  } catch (const io::FeatureError&) {
    return run_with(io::Checks::kAll, verb, sources, keywords, engine,
                    other);  // It may mend the fault, or tell more of it.
  }
}

// Reads one source. With `keeps_all`, points among lines stay.
std::shared_ptr<Result> prepare(const Sources& sources, const Keywords& keywords, Engine& engine,
                                bool keeps_all, bool indexes) {
  verbs::Options options;
  const verbs::SharedOptions shared(options);
  set_options(options, keywords);
  verbs::Settings settings = shared.settle(std::array{io::Wanted::kLinesOrPoints});
  settings.inputs.front().keep_points_among_lines = keeps_all;
  const auto locks = lock(sources);
  MemorySink sink;
  read(sources, settings, io::Checks::kAll, engine, sink);
  io::SourceLayer& source = *sink.result->inputs.front();
  if (indexes) verbs::Input(source.layer, &source.index).lines(engine);
  sink.result->table.unit = source.layer.unit;
  return sink.result;
}

}  // namespace

void bind_calls(nb::module_& module) {
  using nb::arg;
  using Released = nb::call_guard<nb::gil_scoped_release>;
  module.def("run", run, arg(), arg(), arg(), arg(), arg("other").none() = nb::none(), Released());
  module.def("prepare", prepare, arg(), arg(), arg(), arg("keeps_all") = false, arg("indexes") = false,
             Released());
}

}  // namespace geoarc::python
