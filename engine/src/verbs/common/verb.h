// What a verb is. It turns layers into rows and a summary, and knows nothing of files, Python or ranks.
// docs/architecture.md tells how to add one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/src/table/angles.h"
#include "engine/src/table/bytes.h"
#include "engine/src/table/text.h"
#include "engine/src/verbs/common/columns.h"
#include "engine/src/verbs/common/settings.h"
#include "geoarc/grid.h"
#include "geoarc/index.h"
#include "geoarc/io/table.h"
#include "geoarc/stream.h"

namespace geoarc::verbs {

using io::counted;
using io::grouped;
using io::length_in_words;

struct InputInfo {
  const char* name;  // As in the usage line, such as "A" or "ZONES".
  const char* help;
  io::Wanted wanted = io::Wanted::kLines;
  bool is_required = true;
};

struct VerbInfo {
  const char* name;
  const char* alias = "";
  const char* purpose;  // One line, for the list of verbs.
  const char* details;  // What a row is, and its columns.
  const char* example;
  std::vector<InputInfo> inputs;  // One or two.
  std::vector<std::string_view>
      unused_options{};           // Shared ones that mean nothing here, and that its help leaves out.
  bool can_give_weights = false;  // See ResultForm::gives_weights.
};

// How much of the first input a verb must see at once.
enum class Scope : std::uint8_t {
  kFeature,  // Each feature's rows depend on that feature alone, so the input may come in pieces.
  kLayer,    // It needs all, but can give the rows of any range of features.
  kJob,      // It gives all rows in one call.
};

// How near a later feature must come to bear on a feature's rows.
struct Reach {
  std::optional<double> within_m{};  // Without it, the two must meet.
  double max_dt = HUGE_VAL;          // In seconds, where there are times.
};

// What drivers must know of a result before there is one.
struct ResultForm {
  Scope scope = Scope::kFeature;
  std::optional<Reach> reach{};  // With Scope::kLayer, if lines and points need only that much of the layer.
  bool may_lack_geometry = false;  // In some rows or in all.
  bool can_be_drawn = true;
  const char* key = "";  // The column, such as "fid", in which each feature of an input stands at most once.
  std::optional<Grid> grid{};  // The rows are its occupied cells.
  bool grid_has_box = false;
  bool gives_weights = false;     // The rows are an overlay of two inputs, which io::WeightRows can take.
  bool grid_holds_input = false;  // Each of its vertices is in an occupied cell, or outside the box.
};

// One of a verb's inputs.
class Input {
 public:
  // `kept` holds the index of a layer that serves many calls. It is filled when it is first needed.
  explicit Input(const io::Layer& of, std::optional<Index>* kept = nullptr) : layer(of), kept_(kept) {}

  // For a search: with its polygons as areas, or as their rings.
  Operand areas(Engine& engine) const;
  Operand lines(Engine& engine) const;

  const io::Layer& layer;

 private:
  std::optional<Index>* kept_;
};

struct Inputs {
  Engine& engine;
  Input first, second;  // With one input, both are that.
  Sphere sphere;
  Shares shares{};  // Of the first input's features.

  const io::Layer& a() const { return first.layer; }
  const io::Layer& b() const { return second.layer; }
  bool has_b() const { return &a() != &b(); }

  // For the engine's calls on points, which count each point of a multipoint.
  Shares point_shares() const;
  FeatureRange features_of_points(const FeatureRange& points) const;

  // Without columns, in the CRS and unit of the result.
  io::Table table(std::size_t rows) const;
  // A function that gives a vertex of the first input in that unit.
  auto positions() const {
    return [&layer = a(), unit = sphere.unit](std::int64_t vertex) {
      return io::in_unit(layer.vertices[vertex], layer.unit, unit);
    };
  }
};

// Throws UsageError if the layer has none.
std::span<const double> times_for_max_dt(const io::Layer& layer);

struct ResultBatch {
  std::optional<io::Table> rows{};
  // Unless the rows are totals: the features of the first input that they are for, and each row's.
  FeatureRange features{};
  FeatureAt feature_at{};
  std::vector<io::MapResult> drawings{};    // For a map, with the same labels in each batch.
  Column<CellId> cells{};                   // With ResultForm::grid, each row's.
  std::optional<io::Table> dropped_rows{};  // Not for output, but `drawings` may refer to them.

  void drop_rows() { dropped_rows = std::exchange(rows, std::nullopt); }
};

class Sink {
 public:
  virtual ~Sink() = default;
  // In their final order. A batch may be kept for as long as the inputs are.
  virtual void take(const ResultBatch& batch) = 0;
  // A line of the summary.
  virtual void report(const std::string& line) = 0;
  // Something that the user should know even if they want no summary.
  virtual void notify(const std::string& notice) = 0;
};

class Verb {
 public:
  Verb() = default;
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;
  virtual ~Verb() = default;

  // Its own options.
  virtual void declare(Options& /*options*/) {}

  // Checks those, and may change how the inputs are read. Throws UsageError.
  virtual ResultForm prepare(Settings& settings) = 0;

  // Once for each piece of the first input. It adds to its totals, and gives the sink at least one batch of
  // rows unless the totals are the result.
  virtual void run(const Inputs& inputs, Sink& sink) = 0;

  // For a verb of the same job that ran on other pieces. It has been given at least one itself.
  virtual std::string totals_to_bytes() { return {}; }
  virtual void merge_totals(std::string_view /*bytes*/) {}

  // Reports, and writes any totals. The first input may have only its columns by now, and no features.
  virtual void finish(const Inputs& inputs, Sink& sink) = 0;

  // What makes a finished job a failure, in words, or "".
  virtual std::string failure() const { return {}; }
};

// For a verb whose totals() ties the members that add up from piece to piece: see io::add_from().
template <class Derived>
class VerbWithTotals : public Verb {
 public:
  std::string totals_to_bytes() final { return io::to_bytes(static_cast<Derived*>(this)->totals()); }
  void merge_totals(std::string_view bytes) final {
    io::ByteReader reader(bytes);
    std::apply([&](auto&... total) { (io::add_from(reader, total), ...); },
               static_cast<Derived*>(this)->totals());
  }

 private:
  friend Derived;
  VerbWithTotals() = default;
};

struct VerbEntry {
  int place;  // In the list of verbs.
  VerbInfo info;
  std::unique_ptr<Verb> (*make)();
};

// In order of place.
const std::vector<VerbEntry>& all_verbs();

// A verb's file defines one of these, which adds it to that list as the program starts.
class Registration {
 public:
  template <class AVerb>
  static Registration of(int place, VerbInfo info) {
    return Registration(
        {place, std::move(info), []() -> std::unique_ptr<Verb> { return std::make_unique<AVerb>(); }});
  }

 private:
  explicit Registration(VerbEntry entry);
};

}  // namespace geoarc::verbs
