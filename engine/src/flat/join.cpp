// Joins the pieces of cut rings. Rings combine even-odd, so no winding is needed: each end of a piece on the
// map's edge switches that edge between inside and outside.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "engine/src/flat/map.h"

namespace geoarc::flat {
namespace {

using Key = std::pair<double, double>;

Key key_of(const Node& node) { return {node.at.lon, node.at.lat}; }

// Meridians along which edges run over each other, as where data from 0 to 360 closes.
std::set<double> find_seams(const std::vector<Path>& pieces) {
  std::vector<std::array<double, 3>> edges;
  for (const Path& piece : pieces) {
    for (std::size_t i = 1; i < piece.size(); ++i) {
      const LonLat& from = piece[i - 1].at;
      const LonLat& to = piece[i].at;
      if (from.lon == to.lon)
        edges.push_back({from.lon, std::min(from.lat, to.lat), std::max(from.lat, to.lat)});
    }
  }
  std::ranges::sort(edges);
  std::set<double> seams;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i][0] == edges[i - 1][0] && edges[i][1] < edges[i - 1][2]) seams.insert(edges[i][0]);
  }
  return seams;
}

// On a seam, only what an odd number of edges cover is a border.
std::vector<Path> without_seams(std::vector<Path> pieces) {
  const std::set<double> seams = find_seams(pieces);
  if (seams.empty()) return pieces;
  std::vector<Path> kept;
  Path ends;
  for (const Path& piece : pieces) {
    bool is_open = false;
    for (std::size_t i = 1; i < piece.size(); ++i) {
      const bool on_seam = piece[i - 1].at.lon == piece[i].at.lon && seams.contains(piece[i].at.lon);
      if (on_seam) {
        ends.insert(ends.end(), {piece[i - 1], piece[i]});
      } else {
        if (!is_open) kept.push_back({piece[i - 1]});
        kept.back().push_back(piece[i]);
      }
      is_open = !on_seam;
    }
  }
  std::ranges::stable_sort(ends, {}, key_of);
  for (std::size_t i = 1; i < ends.size(); i += 2) {
    if (ends[i - 1].at != ends[i].at) kept.push_back({ends[i - 1], ends[i]});
  }
  return kept;
}

// Counterclockwise round the map from its south-western corner.
constexpr std::array<LonLat, 4> kTravel = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
constexpr std::array<LonLat, 4> kSideStarts = {{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
constexpr int kInsideMap = 4;

struct End {
  int side;
  Key place;          // On a side: how far along it, and which way the piece leans. Else the position.
  std::size_t index;  // Twice the piece's, and one more for its last node.

  friend bool operator<(const End& a, const End& b) {
    return std::tie(a.side, a.place, a.index) < std::tie(b.side, b.place, b.index);
  }
};

const Node& node_at(const std::vector<Path>& pieces, std::size_t end, std::size_t inward = 0) {
  const Path& piece = pieces[end / 2];
  return piece[end % 2 == 0 ? inward : piece.size() - 1 - inward];
}

End locate(const Map& map, const std::vector<Path>& pieces, std::size_t index) {
  const LonLat& at = node_at(pieces, index).at;
  if (!map.on_edge(at)) return {kInsideMap, {at.lon, at.lat}, index};
  const int side = map.on_pole(at) ? (at.lat < 0 ? 0 : 2) : (at.lon > 0 ? 1 : 3);
  const LonLat& next = node_at(pieces, index, 1).at;
  const LonLat step{next.lon - at.lon, next.lat - at.lat};
  const auto along = [&](const LonLat& v) { return v.lon * kTravel[side].lon + v.lat * kTravel[side].lat; };
  return {side, {along(at), along(step) / (std::abs(step.lon) + std::abs(step.lat))}, index};
}

// From one node to another, past `corners` corners.
Path along_edge(const Map& map, const Node& from, int side, int corners, const Node& to) {
  Path path{from};
  const auto add = [&](const Node& node) {
    const LonLat last = path.back().at;
    // Read as an arc, a step from pole to pole would be undefined.
    if (std::abs(node.at.lat - last.lat) > 0.99 * map.east)
      path.push_back({{last.lon, 0}, from.source, from.fraction});
    path.push_back(node);
  };
  for (int corner = side + 1; corner <= side + corners; ++corner) {
    const LonLat& sign = kSideStarts[corner % 4];
    add({{sign.lon * map.east, sign.lat * map.north}, from.source, from.fraction});
  }
  add(to);
  return path;
}

// For each end, the end that it leads on to. Stretches of the map's edge are added as pieces.
std::vector<std::size_t> link_ends(const Map& map, std::vector<Path>& pieces, bool holds_corner,
                                   const Node& any) {
  std::vector<End> ends;
  for (std::size_t index = 0; index < 2 * pieces.size(); ++index) ends.push_back(locate(map, pieces, index));
  std::sort(ends.begin(), ends.end());
  const auto on_edge =
      static_cast<std::size_t>(std::ranges::find(ends, kInsideMap, &End::side) - ends.begin());
  std::vector<std::size_t> partner(ends.size());
  const auto link = [&](std::size_t a, std::size_t b) {
    partner[a] = b;
    partner[b] = a;
  };
  const auto add_piece = [&](Path path) {
    pieces.push_back(std::move(path));
    partner.resize(partner.size() + 2);
    return partner.size() - 2;
  };
  for (std::size_t i = on_edge + 1; i < ends.size(); i += 2) link(ends[i - 1].index, ends[i].index);
  for (std::size_t i = holds_corner ? 1 : 0; i < on_edge; i += 2) {
    const End& from = ends[i];
    const End& to = ends[(i + 1) % on_edge];
    const int corners = to.side - from.side + (i + 1 == on_edge ? 4 : 0);
    const std::size_t start = add_piece(
        along_edge(map, node_at(pieces, from.index), from.side, corners, node_at(pieces, to.index)));
    link(from.index, start);
    link(start + 1, to.index);
  }
  if (on_edge == 0 && holds_corner) {
    const Node corner{{-map.east, -map.north}, any.source, any.fraction};
    const std::size_t start = add_piece(along_edge(map, corner, 0, 3, corner));
    link(start, start + 1);
  }
  return partner;
}

// Takes the nodes of a closed walk, and splits off a ring whenever one comes again.
class RingSplitter {
 public:
  explicit RingSplitter(std::vector<Path>& rings) : rings_(rings) {}

  void add(const Node& node) {
    const auto [seen, is_new] = places_.try_emplace(key_of(node), open_.size());
    if (is_new) return open_.push_back(node);
    const std::size_t first = seen->second;
    Path ring(open_.begin() + static_cast<std::ptrdiff_t>(first), open_.end());
    for (; open_.size() > first + 1; open_.pop_back()) places_.erase(key_of(open_.back()));
    ring.push_back(ring.front());
    if (ring.size() > 3) rings_.push_back(std::move(ring));
  }

 private:
  std::vector<Path>& rings_;
  Path open_;
  std::map<Key, std::size_t> places_;
};

}  // namespace

std::vector<Path> join_pieces(const Map& map, std::vector<Path> pieces, bool holds_corner, const Node& any) {
  pieces = without_seams(std::move(pieces));
  const std::vector<std::size_t> partner = link_ends(map, pieces, holds_corner, any);
  std::vector<Path> rings;
  std::vector<bool> used(pieces.size());
  for (std::size_t first = 0; first < pieces.size(); ++first) {
    if (used[first]) continue;
    RingSplitter splitter(rings);
    for (std::size_t end = 2 * first; !used[end / 2]; end = partner[end ^ 1U]) {
      used[end / 2] = true;
      for (std::size_t i = 0; i + 1 < pieces[end / 2].size(); ++i) splitter.add(node_at(pieces, end, i));
    }
    splitter.add(pieces[first].front());
  }
  return rings;
}

}  // namespace geoarc::flat
