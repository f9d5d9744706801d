#include "engine/src/table/mesh/idle_cells.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace geoarc::io {
namespace {

using Corner = std::pair<double, double>;

// Equal for equal points.
Corner in_one_spelling(const LonLat& at) {
  if (std::abs(at.lat) >= 90) return {0, std::copysign(90, at.lat)};
  double lon = std::abs(at.lon) < 540 ? at.lon : std::remainder(at.lon, 360);
  lon += lon >= 180 ? -360 : (lon < -180 ? 360 : 0);
  return {lon, at.lat + 0.0};
}

// In the order of the ring, without repeats in a row.
std::vector<Corner> corners_of(const Mesh& mesh, std::size_t cell) {
  std::vector<Corner> corners;
  for (std::size_t nth = 0; nth < mesh.most_corners; ++nth)
    corners.push_back(in_one_spelling(mesh.corner(cell, nth)));
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  if (corners.size() > 1 && corners.back() == corners.front()) corners.pop_back();
  return corners;
}

// Of the ranges of a cell's longitudes and latitudes, which few share unless they have the same corners.
std::uint64_t hash_of(const Mesh& mesh, std::size_t cell) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  Interval lons{HUGE_VAL, -HUGE_VAL};
  Interval lats = lons;
  const auto include = [&](const LonLat& at) {
    const auto [lon, lat] = in_one_spelling(at);
    lons = {std::min(lons.low, lon), std::max(lons.high, lon)};
    lats = {std::min(lats.low, lat), std::max(lats.high, lat)};
  };
  if (mesh.has_rings()) {
    std::ranges::for_each(mesh.ring(cell).subspan(1), include);
  } else {
    for (std::size_t nth = 0; nth < 4; ++nth) include(mesh.corner(cell, nth));
  }
  std::uint64_t hash = 0;
  for (const double value : {lons.low, lons.high, lats.low, lats.high})
    hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(value)) * kGoldenRatio, 29);
  return hash * kGoldenRatio;
}

}  // namespace

bool has_no_area(const Mesh& mesh, std::size_t cell) {
  if (!mesh.has_rings())
    return mesh.corner(cell, 0).lon == mesh.corner(cell, 2).lon ||
           mesh.corner(cell, 0).lat == mesh.corner(cell, 2).lat;
  // Nearly all cells show otherwise by three corners that differ in both coordinates, or by two such pairs.
  const std::span<const LonLat> ring = mesh.ring(cell);
  if (ring.size() < 4) return true;
  const auto are_apart = [](const LonLat& one, const LonLat& other) {
    return one.lat != other.lat && one.lon != other.lon && std::abs(one.lon - other.lon) < 180 &&
           std::max(std::abs(one.lat), std::abs(other.lat)) < 90;
  };
  if (are_apart(ring[0], ring[2]) && are_apart(ring[1], ring[3]) &&
      (ring.size() > 4 ? ring.size() == 5 || are_apart(ring[2], ring[4]) : are_apart(ring[1], ring[2])))
    return false;

  std::vector<Corner> corners = corners_of(mesh, cell);
  for (std::size_t i = 0; corners.size() >= 3 && i < corners.size();) {
    std::ranges::rotate(corners, corners.begin() + 1);
    i = corners[0] == corners[2] ? 0 : i + 1;
    if (i == 0) corners.erase(corners.begin(), corners.begin() + 2);
  }
  if (corners.size() < 3) return true;
  const double meridian =
      std::ranges::min(corners, {}, [](const Corner& at) { return std::abs(at.second); }).first;
  return std::ranges::all_of(
             corners, [&](const Corner& at) { return at.first == meridian || std::abs(at.second) == 90; }) ||
         std::ranges::all_of(corners, [&](const Corner& at) {
           return at.second == 0 && std::abs(std::remainder(at.first - meridian, 360)) < 90;
         });
}

std::vector<std::vector<std::int64_t>> find_repeats(const Mesh& mesh, std::span<const std::int64_t> cells) {
  // Two bits for each of many more slots than cells tell which hashes may occur twice. Only those are sorted.
  const int slot_bits = static_cast<int>(std::bit_width(cells.size())) + 4;
  BigVector<std::uint64_t> hashes(cells.size());
  std::vector<bool> once(std::size_t{1} << slot_bits);
  std::vector<bool> twice(once.size());
  for (std::size_t i = 0; i < cells.size(); ++i) hashes[i] = hash_of(mesh, cells[i]);
  for (const std::uint64_t hash : hashes) {
    const std::size_t slot = hash >> (64 - slot_bits);
    (once[slot] ? twice : once)[slot] = true;
  }
  BigVector<std::pair<std::uint64_t, std::int64_t>> suspects;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (twice[hashes[i] >> (64 - slot_bits)]) suspects.emplace_back(hashes[i], cells[i]);
  }
  std::ranges::sort(suspects);

  std::vector<std::vector<std::int64_t>> repeats;
  for (std::size_t first = 0, end = 1; first < suspects.size(); first = end++) {
    while (end < suspects.size() && suspects[end].first == suspects[first].first) ++end;
    std::map<std::vector<Corner>, std::vector<std::int64_t>> by_corners;
    for (std::size_t i = first; i < end && end - first > 1; ++i) {
      std::vector<Corner> corners = corners_of(mesh, suspects[i].second);
      std::ranges::sort(corners);
      by_corners[corners].push_back(suspects[i].second);
    }
    for (auto& [corners, group] : by_corners) {
      if (group.size() > 1) repeats.push_back(std::move(group));
    }
  }
  return repeats;
}

}  // namespace geoarc::io
