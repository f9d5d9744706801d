// Checks the rows of near().
#include <cmath>
#include <map>

#include "engine/src/ops/validate/balls.h"
#include "engine/src/ops/validate/stretches.h"
#include "geoarc/error.h"

namespace geoarc {
namespace audit {
namespace {

class PassAudit {
 public:
  PassAudit(const Audit& audit, double within_m, const Passes& passes)
      : audit_(audit),
        within_m_(within_m),
        tolerance_m_(std::max(audit.tolerance_m, audit.scaled(1e-6))),
        passes_(passes),
        tree_(audit, audit.b, true),
        stretches_(audit, stretches_of(passes)) {}

  PassChecks run() const {
    const auto off_limit_m = [&](const Stretch& pass, const LonLat& at) {
      return std::abs(metres_to_feature(pass.feature, at, within_m_) - within_m_);
    };
    return {check_distances(), stretches_.check_ends(tolerance_m_, off_limit_m),
            stretches_.check_lengths(tolerance_m_), check_places()};
  }

 private:
  static LinePlace place(const Audit& audit, const Lines& lines, const LayerPlaces& places, std::size_t row) {
    return place_on(audit, lines, places.vertex[row], {places.lon[row], places.lat[row]});
  }

  std::vector<Stretch> stretches_of(const Passes& passes) const {
    if (passes.length_m.size() != passes.size())
      throw UsageError("only passes with measures can be validated");
    std::vector<Stretch> all;
    Locator locate(audit_.b);
    for (std::size_t row = 0; row < passes.size(); ++row) {
      all.push_back({locate(place(audit_, audit_.b, passes.b, row).vertex).feature,
                     place(audit_, audit_.a, passes.entry, row), place(audit_, audit_.a, passes.exit, row),
                     passes.length_m[row], row});
    }
    return all;
  }

  // Infinite if it is well over `about_m`.
  double metres_to_feature(std::int64_t feature, const LonLat& point, double about_m) const {
    double least_m = HUGE_VAL;
    Locator locate(audit_.b);
    tree_.near(point, about_m + tolerance_m_, [&](VertexIndex arc) {
      if (locate(arc).feature == feature)
        least_m = std::min(least_m, audit_.metres_to(arc_at(audit_.b, arc), point));
    });
    return least_m;
  }

  // The two places are on their arcs, that far apart, and each is the nearest to the other.
  Check check_distances() const {
    return audit_.check_each(stretches_.all().size(), [&](std::size_t i, Check& check) {
      const Stretch& pass = stretches_.all()[i];
      const double distance_m = passes_.distance_m[pass.row];
      const LinePlace a = place(audit_, audit_.a, passes_.a, pass.row);
      const LinePlace b = place(audit_, audit_.b, passes_.b, pass.row);
      const ArcEnds a_arc = arc_at(audit_.a, a.vertex);
      double error_m =
          std::max(audit_.metres_to(a_arc, a.at), audit_.metres_to(arc_at(audit_.b, b.vertex), b.at));
      for (const double theirs_m :
           {audit_.metres_between(a.at, b.at), audit_.metres_to(a_arc, b.at),
            metres_to_feature(pass.feature, a.at, distance_m), std::min(distance_m, within_m_)})
        error_m = std::isnan(distance_m) ? distance_m : std::max(error_m, std::abs(theirs_m - distance_m));
      record_error(check, {a.vertex, b.vertex, error_m}, tolerance_m_);
    });
  }

  // A place of A that is in range of a feature lies in a pass, which comes at least as near. The places are
  // three on each arc, and those where B crosses it. Also, a place in each pass is in range.
  Check check_places() const {
    const std::vector<VertexIndex> arcs = arcs_of(audit_.a, true);
    const std::vector<std::size_t> sample = audit_.sample(arcs.size());
    Check all = audit_.check_each(sample.size(), [&](std::size_t i, Check& check) {
      const VertexIndex arc = arcs[sample[i]];
      for (const double fraction : {0.1, 0.5, 0.9}) check_place(place_at(audit_, arc, fraction), check);
      const ArcEnds ends = arc_at(audit_.a, arc);
      tree_.meeting(ends, [&](VertexIndex other) {
        const ArcEnds of_b = arc_at(audit_.b, other);
        if (is_asked_about(arc, other) && decide(audit_, ends, of_b) == Verdict::kCrossing)
          check_place(place_at(audit_, arc, crossing_fraction(audit_, ends, of_b)), check);
      });
    });
    const std::vector<std::size_t> rows = audit_.sample(stretches_.all().size());
    merge(all, audit_.check_each(rows.size(), [&](std::size_t i, Check& check) {
      const Stretch& pass = stretches_.all()[rows[i]];
      const LinePlace inside = stretches_.place_inside(pass);
      record(check, stretches_.about(pass, inside.vertex),
             metres_to_feature(pass.feature, inside.at, within_m_) <= within_m_ + tolerance_m_);
    }));
    return all;
  }

  bool is_asked_about(std::int64_t a, std::int64_t b) const {
    Locator locate(audit_.a);
    return !audit_.one_input || locate(a).feature < locate(b).feature;
  }

  void check_place(const LinePlace& place, Check& check) const {
    std::map<std::int64_t, std::pair<double, VertexIndex>> nearest;
    Locator locate(audit_.b);
    tree_.near(place.at, within_m_, [&](VertexIndex arc) {
      if (!is_asked_about(place.vertex, arc)) return;
      const std::pair found(audit_.metres_to(arc_at(audit_.b, arc), place.at), arc);
      auto& least = nearest.try_emplace(locate(arc).feature, found).first->second;
      least = std::min(least, found);
    });
    for (const auto& [feature, least] : nearest) {
      const auto [distance_m, arc] = least;
      const Stretch* const pass = stretches_.holding(feature, place);
      if (std::abs(distance_m - within_m_) <= tolerance_m_) {
        ++check.undecided;
      } else if (distance_m < within_m_) {
        record(check, {place.vertex, arc},
               pass != nullptr && passes_.distance_m[pass->row] <= distance_m + tolerance_m_);
      } else if (pass != nullptr) {
        record(check, {place.vertex, arc}, false);
      }
    }
  }

  const Audit& audit_;
  double within_m_, tolerance_m_;
  const Passes& passes_;
  ArcTree tree_;
  Stretches stretches_;
};

}  // namespace
}  // namespace audit

PassChecks validate_passes(Engine& engine, const Lines& a, const Lines& b, double within_m,
                           const Passes& passes, const ValidateOptions& options) {
  return audit::PassAudit(audit::Audit(engine, a, &b, options), within_m, passes).run();
}

PassChecks validate_passes(Engine& engine, const Lines& a, double within_m, const Passes& passes,
                           const ValidateOptions& options) {
  return audit::PassAudit(audit::Audit(engine, a, nullptr, options), within_m, passes).run();
}

}  // namespace geoarc
