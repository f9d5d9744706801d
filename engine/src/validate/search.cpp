// The search for crossings that a result lacks. Nested balls only discard pairs of arcs that are millimetres
// apart or more, and GeographicLib decides the rest.
#include <array>
#include <cmath>
#include <random>

#include "engine/src/validate/audit.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc::audit {
namespace {

constexpr double kMargin = 1e-9;
constexpr std::size_t kFanOut = 16;

using Point = std::array<double, 3>;

Point point_of(const LonLat& degrees) {
  const double lon = degrees.lon * std::numbers::pi / 180;
  const double lat = degrees.lat * std::numbers::pi / 180;
  return {std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
}

double inner(const Point& p, const Point& q) { return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }

double gap(const Point& p, const Point& q) {
  const Point step{q[0] - p[0], q[1] - p[1], q[2] - p[2]};
  return std::sqrt(inner(step, step));
}

struct Ball {
  Point centre{};
  double radius = 0;
};

// An arc lies in the ball on its chord, and in its plane.
class Chord {
 public:
  Chord(const Point& p, const Point& q)
      : from_(p),
        to_(q),
        normal_{p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]} {}

  Ball ball() const {
    return {{(from_[0] + to_[0]) / 2, (from_[1] + to_[1]) / 2, (from_[2] + to_[2]) / 2}, gap(from_, to_) / 2};
  }

  bool plane_misses(const Ball& ball) const {
    return std::abs(inner(normal_, ball.centre)) > slack(ball.radius);
  }

  bool plane_misses(const Chord& other) const {
    const double first = inner(normal_, other.from_);
    const double second = inner(normal_, other.to_);
    return std::min(first, second) > slack(0) || std::max(first, second) < -slack(0);
  }

 private:
  double slack(double radius) const {
    return (radius + kMargin) * std::sqrt(inner(normal_, normal_)) + 1e-14;
  }

  Point from_, to_, normal_;
};

bool are_apart(const Ball& a, const Ball& b) {
  return gap(a.centre, b.centre) > a.radius + b.radius + kMargin;
}

std::vector<VertexIndex> arcs_of(const Lines& lines) {
  std::vector<VertexIndex> arcs;
  for (std::size_t part = 0; part < lines.part_count(); ++part) {
    for (std::int64_t vertex = lines.part_offsets[part]; vertex + 1 < lines.part_offsets[part + 1];
         ++vertex) {
      arcs.push_back(static_cast<VertexIndex>(vertex));
    }
  }
  return arcs;
}

// Interleaves the bits of a 40,000 x 40,000 grid's cell, so that neighbours sort together.
std::uint64_t cell_of(const LonLat& degrees) {
  const auto column = static_cast<std::uint64_t>((std::remainder(degrees.lon, 360) + 180) * 111);
  const auto row = static_cast<std::uint64_t>((degrees.lat + 90) * 222);
  std::uint64_t cell = 0;
  for (int bit = 0; bit < 16; ++bit)
    cell |= (column >> bit & 1U) << 2 * bit | (row >> bit & 1U) << (2 * bit + 1);
  return cell;
}

class BallTree {
 public:
  BallTree(const Lines& lines, int threads) : points_(lines.vertices.size()), arcs_(arcs_of(lines)) {
    std::vector<std::uint32_t> cells(points_.size());
    run_jobs(threads, threads, [&](std::size_t share, int /*thread*/) {
      for (std::size_t i = points_.size() * share / threads; i < points_.size() * (share + 1) / threads;
           ++i) {
        const LonLat degrees = in_degrees(lines.vertices[i], lines.unit);
        points_[i] = point_of(degrees);
        cells[i] = static_cast<std::uint32_t>(cell_of(degrees));
      }
    });
    std::ranges::stable_sort(arcs_, {}, [&](VertexIndex arc) { return cells[arc]; });
    while (size_of(levels_.size()) > kFanOut) add_level();
  }

  // Calls found(arc) for each arc that may meet this one.
  template <class Found>
  void search(const Chord& query, const Found& found) const {
    descend(query, query.ball(), levels_.size(), 0, found);
  }

 private:
  // Level 0 is the arcs themselves.
  std::size_t size_of(std::size_t level) const {
    return level == 0 ? arcs_.size() : levels_[level - 1].size();
  }
  Chord chord(std::size_t i) const { return {points_[arcs_[i]], points_[arcs_[i] + 1]}; }
  Ball ball(std::size_t level, std::size_t i) const {
    return level == 0 ? chord(i).ball() : levels_[level - 1][i];
  }

  void add_level() {
    const std::size_t below = levels_.size();
    std::vector<Ball> balls;
    for (std::size_t first = 0; first < size_of(below); first += kFanOut) {
      const std::size_t end = std::min(first + kFanOut, size_of(below));
      Ball around{ball(below, (first + end) / 2).centre};
      for (std::size_t i = first; i < end; ++i) {
        const Ball member = ball(below, i);
        around.radius = std::max(around.radius, gap(around.centre, member.centre) + member.radius);
      }
      balls.push_back(around);
    }
    levels_.push_back(std::move(balls));
  }

  template <class Found>
  void descend(const Chord& query, const Ball& reach, std::size_t level, std::size_t first,
               const Found& found) const {
    for (std::size_t i = first; i < std::min(first + kFanOut, size_of(level)); ++i) {
      const Ball member = ball(level, i);
      if (are_apart(reach, member) || query.plane_misses(member)) continue;
      if (level > 0) {
        descend(query, reach, level - 1, i * kFanOut, found);
      } else if (!query.plane_misses(chord(i)) && !chord(i).plane_misses(query)) {
        found(arcs_[i]);
      }
    }
  }

  std::vector<Point> points_;
  std::vector<VertexIndex> arcs_;
  std::vector<std::vector<Ball>> levels_;
};

enum class Verdict : std::uint8_t { kApart, kCrossing, kUndecided };

Verdict decide(const Audit& audit, const ArcEnds& a, const ArcEnds& b) {
  const auto side = [&](const ArcEnds& arc, const LonLat& point) {
    const Beside beside = audit.beside(arc, point);
    if (std::abs(beside.right_m) <= audit.tolerance_m * beside.uncertainty) return 0;
    return beside.right_m > 0 ? 1 : -1;
  };
  const int a_from = side(b, a.from);
  const int a_to = side(b, a.to);
  const int b_from = side(a, b.from);
  const int b_to = side(a, b.to);
  if (a_from * a_to > 0 || b_from * b_to > 0) return Verdict::kApart;
  if (a_from * a_to * b_from * b_to == 0) return Verdict::kUndecided;
  // With the other pattern of sides, each arc passes a different one of the circles' two meeting points.
  return a_from == b_to ? Verdict::kCrossing : Verdict::kApart;
}

// For one input, and a < b: whether the query asks about this pair, and the line does not merely go on there.
bool is_asked_about(const Audit& audit, VertexIndex a, VertexIndex b) {
  const auto [first, last] = part_around(audit.a, a);
  const bool closes_ring = a == first && b + 1 == last && audit.a.vertices[first] == audit.a.vertices[last];
  if (b <= a + 1 || closes_ring) return false;
  const Pairs pairs = audit.options.query.pairs;
  Locator locate(audit.a);
  return pairs == Pairs::kAll || (locate(a).feature == locate(b).feature) == (pairs == Pairs::kWithin);
}

// One from each of `count` equal shares, so that none comes twice.
std::vector<VertexIndex> sample_of(std::vector<VertexIndex> arcs, std::size_t count, std::uint64_t seed) {
  if (arcs.size() <= count) return arcs;
  std::mt19937_64 random(seed);
  std::vector<VertexIndex> sample(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = arcs.size() * i / count;
    sample[i] = arcs[first + random() % (arcs.size() * (i + 1) / count - first)];
  }
  return sample;
}

}  // namespace

void search_for_missing(const Audit& audit, std::span<const ContactRow> rows, Validation& validation) {
  std::vector<VertexIndex> arcs = arcs_of(audit.a);
  validation.arcs = arcs.size();
  if (!audit.options.query.cross) return;
  arcs = sample_of(std::move(arcs), audit.options.sample, audit.options.seed);
  validation.searched_arcs = arcs.size();

  std::vector<std::pair<VertexIndex, VertexIndex>> reported;
  for (const ContactRow& row : rows) reported.emplace_back(row.a_vertex, row.b_vertex);
  std::ranges::sort(reported);
  const BallTree tree(audit.b, audit.threads);
  validation.complete = audit.check_each(arcs.size(), [&](std::size_t item, Check& check) {
    const VertexIndex arc = arcs[item];
    const ArcEnds ends = arc_at(audit.a, arc);
    tree.search(Chord(point_of(ends.from), point_of(ends.to)), [&](VertexIndex other) {
      const bool exchanged = audit.one_input && other < arc;
      if (exchanged && std::ranges::binary_search(arcs, other)) return;  // It has its own turn.
      const auto [a, b] = exchanged ? std::pair(other, arc) : std::pair(arc, other);
      if (audit.one_input && !is_asked_about(audit, a, b)) return;
      const Verdict verdict = decide(audit, ends, arc_at(audit.b, other));
      if (verdict == Verdict::kUndecided) ++check.undecided;
      if (verdict == Verdict::kCrossing)
        record(check, {a, b}, std::ranges::binary_search(reported, std::pair(a, b)));
    });
  });
}

}  // namespace geoarc::audit
