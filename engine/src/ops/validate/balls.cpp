#include "engine/src/ops/validate/balls.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/executor/cpu_threads.h"

namespace geoarc::audit {
namespace {

constexpr double kMargin = 1e-9;
constexpr std::size_t kFanOut = 16;

double gap(const Point& p, const Point& q) {
  const Point step{q[0] - p[0], q[1] - p[1], q[2] - p[2]};
  return std::sqrt(inner(step, step));
}

// Interleaves the bits of a cell of about 200 m, so that neighbours sort together.
std::uint64_t cell_of(const Point& point) {
  std::uint64_t cell = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = static_cast<std::uint64_t>((point[axis] + 1) * 32767);
    for (int bit = 0; bit < 16; ++bit) cell |= (along >> bit & 1U) << (3 * bit + axis);
  }
  return cell;
}

}  // namespace

Point point_of(const LonLat& degrees) {
  const double lon = degrees.lon * std::numbers::pi / 180;
  const double lat = degrees.lat * std::numbers::pi / 180;
  return {std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
}

double inner(const Point& p, const Point& q) { return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }

Point outer(const Point& p, const Point& q) {
  return {p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]};
}

bool Ball::is_apart_from(const Ball& other) const {
  return gap(centre, other.centre) > radius + other.radius + kMargin;
}

void Ball::widen_to_hold(const Ball& other) {
  radius = std::max(radius, gap(centre, other.centre) + other.radius);
}

// On the sphere a geodesic's curvature k is under 1.5 flattenings, and over the angle a it strays by at most
// k (sec(a / 2) - 1).
Chord::Chord(const Point& from, const Point& to, double flattening)
    : from_(from), to_(to), normal_(outer(from, to)) {
  const double sine = gap(from, to) / 2;
  const double cosine = std::sqrt(std::max(1 - sine * sine, 1e-12));
  stray_ = std::min(1.5 * std::abs(flattening) * sine * sine / (cosine * (1 + cosine)), 2.0);
}

Ball Chord::ball() const {
  return {{(from_[0] + to_[0]) / 2, (from_[1] + to_[1]) / 2, (from_[2] + to_[2]) / 2},
          gap(from_, to_) / 2 + stray_};
}

bool Chord::plane_misses(const Ball& ball) const {
  return std::abs(inner(normal_, ball.centre)) > slack(ball.radius);
}

bool Chord::plane_misses(const Chord& other) const {
  const double first = inner(normal_, other.from_);
  const double second = inner(normal_, other.to_);
  return std::min(first, second) > slack(other.stray_) || std::max(first, second) < -slack(other.stray_);
}

double Chord::slack(double radius) const {
  return (radius + stray_ + kMargin) * std::sqrt(inner(normal_, normal_)) + 1e-14;
}

BallTree::BallTree(std::size_t count, const std::function<Ball(std::size_t)>& ball_of, int threads)
    : items_(count) {
  std::vector<std::pair<std::uint64_t, VertexIndex>> order(count);
  std::vector<Ball>& own = levels_.emplace_back(count);
  const auto for_each = [&](const auto& f) {
    run_jobs(threads, threads, [&](std::size_t share, int /*thread*/) {
      for (std::size_t i = count * share / threads; i < count * (share + 1) / threads; ++i) f(i);
    });
  };
  for_each([&](std::size_t i) { order[i] = {cell_of(ball_of(i).centre), static_cast<VertexIndex>(i)}; });
  std::ranges::sort(order);
  for_each([&](std::size_t i) { own[i] = ball_of(items_[i] = order[i].second); });
  while (levels_.back().size() > kFanOut) {
    const std::vector<Ball>& below = levels_.back();
    std::vector<Ball> balls;
    for (std::size_t first = 0; first < below.size(); first += kFanOut) {
      const std::size_t end = std::min(first + kFanOut, below.size());
      Ball& around = balls.emplace_back(Ball{below[(first + end) / 2].centre});
      for (std::size_t i = first; i < end; ++i) around.widen_to_hold(below[i]);
    }
    levels_.push_back(std::move(balls));
  }
}

void BallTree::search(const std::function<bool(const Ball&)>& is_wanted,
                      const std::function<void(std::size_t)>& found) const {
  descend(levels_.size() - 1, 0, is_wanted, found);
}

void BallTree::descend(std::size_t level, std::size_t first,
                       const std::function<bool(const Ball&)>& is_wanted,
                       const std::function<void(std::size_t)>& found) const {
  for (std::size_t i = first; i < std::min(first + kFanOut, levels_[level].size()); ++i) {
    if (!is_wanted(levels_[level][i])) continue;
    if (level > 0) {
      descend(level - 1, i * kFanOut, is_wanted, found);
    } else {
      found(items_[i]);
    }
  }
}

ArcTree::ArcTree(const Audit& audit, const Lines& lines, bool and_points)
    : lines_(lines),
      flattening_(audit.body.Flattening()),
      least_radius_m_(audit.body.EquatorialRadius() * (1 - 2 * std::abs(flattening_))),
      arcs_(arcs_of(lines, and_points)),
      tree_(
          arcs_.size(), [&](std::size_t item) { return chord(item).ball(); }, audit.threads) {}

void ArcTree::meeting(const ArcEnds& arc, const std::function<void(VertexIndex)>& found) const {
  const Chord query(arc, flattening_);
  const Ball reach = query.ball();
  tree_.search([&](const Ball& ball) { return !reach.is_apart_from(ball) && !query.plane_misses(ball); },
               [&](std::size_t item) {
                 const Chord other = chord(item);
                 if (!query.plane_misses(other) && !other.plane_misses(query)) found(arcs_[item]);
               });
}

void ArcTree::near(const LonLat& point, double within_m,
                   const std::function<void(VertexIndex)>& found) const {
  const Ball reach{point_of(point), within_m / least_radius_m_};
  tree_.search([&](const Ball& ball) { return !reach.is_apart_from(ball); },
               [&](std::size_t item) {
                 if (!chord(item).plane_misses(reach)) found(arcs_[item]);
               });
}

}  // namespace geoarc::audit
