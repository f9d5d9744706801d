#include "io/src/read/blocks/track_exchange.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/src/table/bytes.h"
#include "engine/src/table/source/assembly.h"
#include "engine/src/table/source/track_layer.h"

namespace geoarc::io {
namespace {

constexpr std::int64_t kBlocksPerMember =
    64;  // Enough that neighbouring tracks, which cost alike, are spread over all.

// Tracks are numbered in the order of their first fixes.
struct TrackIdTable {
  std::unordered_map<std::string, std::int64_t> fids;
  std::vector<std::int64_t> fix_counts;
};

TrackIdTable number_tracks(const RawLayer& fixes, const Team& team) {
  using Counts = std::vector<std::pair<std::string, std::int64_t>>;
  Counts own;
  std::vector<std::int64_t> places(fixes.track_names.size(), -1);
  for (const std::int64_t code : fixes.track_codes) {
    if (places[code] < 0) {
      places[code] = std::ssize(own);
      own.emplace_back(fixes.track_names[code], 0);
    }
    ++own[places[code]].second;
  }
  TrackIdTable table;
  for (const std::string& theirs : team.exchange(to_bytes(own))) {
    for (const auto& [id, count] : from_bytes<Counts>(theirs)) {
      const std::int64_t fid = table.fids.try_emplace(id, table.fids.size()).first->second;
      table.fix_counts.resize(table.fids.size());
      table.fix_counts[fid] += count;
    }
  }
  return table;
}

void cut_blocks(std::span<const std::int64_t> fix_counts, int members, OwnTracks& tracks) {
  const std::int64_t wanted = std::reduce(fix_counts.begin(), fix_counts.end()) / members / kBlocksPerMember;
  std::int64_t fixes = 0;
  for (std::int64_t fid = 0; fid < std::ssize(fix_counts); ++fid) {
    fixes += fix_counts[fid];
    if (fixes < wanted && fid + 1 < std::ssize(fix_counts)) continue;
    tracks.first_fids.push_back(fid + 1);
    tracks.bytes_before.push_back(tracks.bytes_before.back() +
                                  std::exchange(fixes, 0) * std::int64_t{sizeof(LonLat)});
  }
}

// For each member, the fixes of its tracks.
std::vector<std::string> deal_fixes(RawLayer fixes, const TrackIdTable& table,
                                    std::span<const std::int64_t> first_fids, int members) {
  std::vector<std::size_t> owners;
  for (const std::string& id : fixes.track_names) {
    const auto found = table.fids.find(id);  // A track may have lost all its fixes.
    owners.push_back(found == table.fids.end()
                         ? 0
                         : (std::ranges::upper_bound(first_fids, found->second) - first_fids.begin() - 1) %
                               members);
  }
  std::vector<BigVector<std::size_t>> features(members);
  for (std::size_t feature = 0; feature < fixes.layer.feature_count(); ++feature)
    features[owners[fixes.track_codes[first_part(fixes.layer, feature)]]].push_back(feature);
  std::vector<std::string> dealt;
  for (BigVector<std::size_t>& theirs : features)
    dealt.push_back(to_bytes(select_features(fixes, std::exchange(theirs, {}))));
  return dealt;
}

bool has_gaps(const Layer& tracks, const TrackRules& rules, const Team& team) {
  StepCounts all;
  for (const std::string& theirs : team.exchange(to_bytes(count_steps(tracks.lines(), rules).by_length)))
    all += {from_bytes<std::vector<std::uint64_t>>(theirs)};
  const bool has_own = !find_long_steps_among(all, tracks.lines(), rules).arcs.empty();
  return std::ranges::count(team.exchange(to_bytes(has_own)), to_bytes(true)) > 0;
}

}  // namespace

std::optional<OwnTracks> exchange_tracks(const ReadJob& job, RawLayer fixes, const Crs& datum,
                                         const Team& team) {
  OwnTracks own;
  const TrackIdTable table = number_tracks(fixes, team);
  cut_blocks(table.fix_counts, team.size, own);
  std::vector<RawLayer> raws;
  for (std::string& theirs : team.all_to_all(deal_fixes(std::move(fixes), table, own.first_fids, team.size)))
    raws.push_back(from_bytes<RawLayer>(std::exchange(theirs, {})));
  // The fixes are still in the order of their files, which every member has listed.
  for (RawLayer& raw : std::span(raws).subspan(1)) {
    for (std::size_t file = 0; file < raw.layer.sources.size(); ++file)
      raws[0].layer.sources[file].first_feature += raw.layer.sources[file].first_feature;
    raw.layer.sources.clear();
  }
  own.raw = join_files(job, std::move(raws), datum);
  Layer& layer = own.raw.layer;
  join_tracks(job, own.raw);
  std::ranges::transform(layer.track_ids, layer.fids.begin(),
                         [&](const std::string& id) { return table.fids.at(id); });
  const std::optional<TrackRules> rules = rules_for_gaps(job, layer.radius_m);
  if (table.fids.empty() || (rules && has_gaps(layer, *rules, team))) return std::nullopt;
  finish_tracks(job, own.raw);
  layer.track_vertices = own.bytes_before.back() / sizeof(LonLat);
  if (!job.options.finds_variety) return own;
  for (const std::string& theirs : team.exchange(to_bytes(variety_of(layer))))
    layer.variety |= from_bytes<Variety>(theirs);
  return own;
}

}  // namespace geoarc::io
