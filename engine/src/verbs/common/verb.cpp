#include "engine/src/verbs/common/verb.h"

#include <algorithm>

namespace geoarc::verbs {
namespace {

std::vector<VerbEntry>& registry() {
  static std::vector<VerbEntry> verbs;
  return verbs;
}

}  // namespace

Operand Input::areas(Engine& engine) const {
  if (!layer.has_rings() && layer.kind != io::GeometryKind::kPolygons) return lines(engine);
  if (kept_ == nullptr) return layer.polygons();
  if (!*kept_ || (*kept_)->polygons() == nullptr) kept_->emplace(engine, layer.polygons());
  return **kept_;
}

Operand Input::lines(Engine& engine) const {
  if (kept_ == nullptr) return layer.lines();
  if (!*kept_) kept_->emplace(engine, layer.lines());
  return **kept_;
}

Shares Inputs::point_shares() const {
  if (!shares || a().feature_offsets.empty()) return shares;
  return [this]() -> std::optional<FeatureRange> {
    const std::optional<FeatureRange> features = shares();
    if (!features) return std::nullopt;
    return FeatureRange{a().feature_offsets[features->first], a().feature_offsets[features->end]};
  };
}

FeatureRange Inputs::features_of_points(const FeatureRange& points) const {
  const Column<std::int64_t>& offsets = a().feature_offsets;
  const auto feature_of = [&](std::int64_t point) {
    return std::ranges::upper_bound(offsets, point) - offsets.begin() - 1;
  };
  return offsets.empty()
             ? points
             : FeatureRange{points.first == 0 ? 0 : feature_of(points.first), feature_of(points.end)};
}

io::Table Inputs::table(std::size_t rows) const {
  io::Table table(rows);
  table.crs_wkt = a().crs_wkt;
  table.unit = sphere.unit;
  return table;
}

std::span<const double> times_for_max_dt(const io::Layer& layer) {
  if (layer.times_s.empty() && !layer.vertices.empty())
    throw UsageError("--max-dt needs times, and " + layer.name + " has none. Name their column with --time");
  return layer.times_s;
}

const std::vector<VerbEntry>& all_verbs() { return registry(); }

Registration::Registration(VerbEntry entry) {
  registry().insert(std::ranges::upper_bound(registry(), entry.place, {}, &VerbEntry::place),
                    std::move(entry));
}

}  // namespace geoarc::verbs
