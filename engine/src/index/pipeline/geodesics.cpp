#include "engine/src/index/pipeline/geodesics.h"

#include "engine/src/runtime/pipeline/geodesic_lengths.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

LoadedGeodesics& LoadedGeodesics::of(Executor& exec, const Chords& chords) {
  std::shared_ptr<void>& kept = chords.loaded[Executor::kDevice == Device::kGpu ? 1 : 0];
  if (!kept) {
    const auto loaded = std::make_shared<LoadedGeodesics>(exec, chords.job);
    loaded->set_long_arcs(exec.input<LongArc>(chords.long_arcs),
                          exec.input<std::uint32_t>(chords.long_arcs_before));
    kept = loaded;
  }
  return *static_cast<LoadedGeodesics*>(kept.get());
}

LoadedGeodesics::LoadedGeodesics(Executor& exec, const ChordJob& job)
    : layer(exec, job.source, job.input), times(exec.input<double>(job.times)), rule_(job.rule) {}

void LoadedGeodesics::set_long_arcs(const Buffer<const LongArc>& long_arcs,
                                    const Buffer<const std::uint32_t>& before) {
  long_arcs_ = long_arcs;
  long_arcs_before_ = before;
}

GeodesicsView LoadedGeodesics::view() const {
  return {
      Spheroid(rule_.flattening), layer.view(),
      long_arcs_.data(),          long_arcs_.size(),
      long_arcs_before_.data(),   rule_.use == ChordUse::kMotions && !times.empty() ? times.data() : nullptr};
}

const FixedAngle* LoadedGeodesics::lengths_before(Executor& exec) {
  if (lengths_before_.empty())
    lengths_before_ = geodesic_lengths_before(exec, layer.view(), rule_.flattening);
  return lengths_before_.data();
}

void move_to_source(Executor& exec, const GeodesicsView& geodesics, const Buffer<std::int64_t>& vertices,
                    const Buffer<double>& fractions) {
  std::int64_t* const vertex = vertices.data();
  double* const fraction = fractions.empty() ? nullptr : fractions.data();
  exec.for_each(
      vertices.size(), GEOARC_LAMBDA(std::size_t row) {
        if (vertex[row] < 0) return;
        const SourceArc arc = geodesics.source_of(static_cast<VertexIndex>(vertex[row]));
        vertex[row] = arc.vertex;
        if (fraction != nullptr) fraction[row] = geodesics.fraction_of(arc, fraction[row]);
      });
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
