#include "apps/mpi/halo.h"

#include <algorithm>
#include <numeric>

#include "apps/mpi/neighbours.h"
#include "apps/mpi/ranges.h"
#include "engine/src/table/bytes.h"

namespace geoarc::mpi {
namespace {

// Layers of one input, each with features of its own, as one in the order of their fids.
io::RawLayer merge_by_fid(std::vector<io::RawLayer> raws, int threads) {
  std::vector<io::Source> sources = raws.front().layer.sources;
  for (const io::RawLayer& raw : std::span(raws).subspan(1)) {
    for (std::size_t file = 0; file < sources.size(); ++file)
      sources[file].first_feature += raw.layer.sources[file].first_feature;
  }
  const auto of_input = [](auto& layer) {
    return std::tie(layer.crs_wkt, layer.datum_name, layer.radius_m, layer.has_tracks, layer.track_vertices,
                    layer.variety, layer.from_file_list);
  };
  io::Layer header;
  of_input(header) = of_input(raws.front().layer);
  io::RawLayer merged = io::concatenate(std::move(raws), threads);
  of_input(merged.layer) = of_input(header);
  const Column<std::int64_t>& fids = merged.layer.fids;
  if (!std::ranges::is_sorted(fids)) {
    BigVector<std::size_t> order(fids.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t feature) { return fids[feature]; });
    io::keep_features(merged, order);
  }
  merged.layer.sources = std::move(sources);
  return merged;
}

// The ranks own these in turn, so that each has some early features, which have many later ones to meet.
std::vector<FeatureRange> block_ranges(const io::BlockReader& blocks, int ranks) {
  constexpr std::int64_t kRangesPerRank = 16;
  const std::int64_t count = std::ssize(blocks.bytes_before()) - 1;
  return io::cut_evenly({0, count},
                        blocks.are_held_in_turn() ? count : std::min(count, kRangesPerRank * ranks));
}

}  // namespace

std::optional<OwnFeatures> read_with_halo(io::BlockReader& blocks, const io::Team& team, Engine& engine,
                                          const Sphere& sphere, const verbs::Reach& reach) {
  const std::vector<FeatureRange> ranges = block_ranges(blocks, team.size);
  std::vector<FeatureRange> shares(ranges.size());  // Of fids, until the layer is complete.
  std::vector<io::RawLayer> raws(1);
  raws.back().layer = blocks.read({});
  for (std::size_t share = team.member; share < shares.size(); share += team.size) {
    const Column<std::int64_t>& fids = (raws.emplace_back().layer = blocks.read(ranges[share])).fids;
    if (!fids.empty()) shares[share] = {fids[0], fids[fids.size() - 1] + 1};
  }
  io::RawLayer own = merge_by_fid(std::exchange(raws, {}), engine.threads());

  std::vector<Spans> wanted;
  if (const std::optional<RangeLines> searched = exchange_by_range(own.layer, reach, team)) {
    wanted = find_halos(engine, *searched, own.layer, sphere, reach, team);
  } else {
    return std::nullopt;
  }
  std::vector<std::string> halos;
  for (Spans& spans : wanted)
    halos.push_back(io::to_bytes(io::select_spans(own, std::exchange(spans, {})).layer));
  raws.push_back(std::move(own));
  for (std::string& theirs : team.all_to_all(std::move(halos)))
    raws.emplace_back().layer = io::from_bytes<io::Layer>(std::exchange(theirs, {}));
  io::Layer layer = merge_by_fid(std::move(raws), engine.threads()).layer;

  const auto feature_of = [&](std::int64_t fid) {
    return std::ranges::lower_bound(layer.fids, fid) - layer.fids.begin();
  };
  for (FeatureRange& share : shares) share = {feature_of(share.first), feature_of(share.end)};
  return OwnFeatures{std::move(layer), {.shares = std::move(shares), .is_in_turn = true}};
}

}  // namespace geoarc::mpi
