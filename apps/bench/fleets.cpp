// Synthetic tracks of vessels in one harbour, with times in seconds, the same in every run.
#include <algorithm>
#include <array>
#include <complex>

#include "layers.h"
#include "noise.h"

namespace geoarc::bench {
namespace {

using Metres = std::complex<double>;  // East and north of the harbour's middle.

// Rounded to five decimals, as receivers report positions.
void add_fix(BenchLayer& layer, double time, Metres at) {
  const auto reported = [](double degrees) { return std::round(degrees * 1e5) / 1e5; };
  layer.vertices.push_back({reported(-74 + at.real() / 84'400), reported(40.6 + at.imag() / 111'200)});
  layer.times.push_back(1'782'777'600 + time);
}

Metres anywhere(Noise& noise, double reach) { return {noise(reach), noise(reach)}; }
Metres jitter(Noise& noise, double deviation) { return {noise.normal(deviation), noise.normal(deviation)}; }

// Goes from 0 to 1 and back as `legs` grows by 2.
double to_and_fro(double legs) { return std::abs(std::remainder(legs, 2)); }

// A thousand vessels in a square of 40 km. A third shuttle on 20 lanes, a third lie at 50 quays, and a third
// roam. Each reports every 10 to 180 s, on its own clock.
BenchLayer fleet(int days) {
  constexpr double kHalfSide = 20e3;
  Noise noise(1);
  std::array<Metres, 90> places;  // The quays, and then the ends of the lanes.
  for (Metres& place : places) place = anywhere(noise, kHalfSide);
  BenchLayer layer;
  for (int vessel = 0; vessel < 1000; ++vessel) {
    const Metres* const lane = &places[50 + 2 * static_cast<int>(noise.between(0, 20))];
    const Metres berth = places[static_cast<int>(noise.between(0, 50))] + anywhere(noise, 150);
    const double speed = vessel % 3 == 0 ? noise.between(3, 10) : noise.between(2, 8);
    const double first_leg = noise(1);
    double heading = noise(std::numbers::pi);
    Metres roamed = anywhere(noise, 2 * kHalfSide);
    Noise steps(vessel + 2);  // So that a longer record starts as a shorter one does.
    const auto wait = [&] { return std::floor(steps.between(10, 180)); };
    for (double step = wait(), time = step; time < days * 86'400.0; time += step = wait()) {
      if (vessel % 3 == 0) {
        const double along = to_and_fro(first_leg + time * speed / std::abs(lane[1] - lane[0]));
        add_fix(layer, time, lane[0] + along * (lane[1] - lane[0]) + jitter(steps, 15));
      } else if (vessel % 3 == 1) {
        add_fix(layer, time, berth + jitter(steps, 2));
      } else {
        roamed += std::polar(speed * step, heading += steps.normal(0.2));
        const auto folded = [&](double way) {
          return kHalfSide * (2 * to_and_fro(way / (2 * kHalfSide)) - 1);
        };
        add_fix(layer, time, {folded(roamed.real()), folded(roamed.imag())});
      }
    }
    layer.end_line();
  }
  return layer;
}

// Vessels that pass along one lane `trips` times each, with a fix a minute. With `in_turn` each trip follows
// the one before. Else they start at random, and an arc that lasts for days joins each to the next.
BenchLayer lane_trips(int fixes, int trips, int fixes_each, double deviation, bool in_turn) {
  constexpr Metres kLane{5000, 6700};
  Noise noise(2);
  BenchLayer layer;
  std::vector<double> starts(trips);
  while (std::ssize(layer.vertices) < fixes) {
    for (double& start : starts)
      start = in_turn ? 60.0 * static_cast<double>(layer.times.size()) : noise.between(0, 10.0 * fixes);
    std::ranges::sort(starts);
    double time = 0;
    for (const double start : starts) {
      time = std::max(time, std::floor(start));
      for (int fix = 0; fix < fixes_each; ++fix)
        add_fix(layer, time += 60, fix / (fixes_each - 1.0) * kLane + jitter(noise, deviation));
    }
    layer.end_line();
  }
  return layer;
}

// Two vessels side by side at a quay that runs aslant. Each has a fix a minute, anywhere in a berth of 16 by
// 22 m, and the berths are 2 m apart.
BenchLayer neighbours(int fixes) {
  const Metres quay = std::polar(1.0, 0.4);
  Noise noise(3);
  BenchLayer layer;
  for (int vessel = 0; vessel < 2; ++vessel) {
    for (int fix = vessel; fix < fixes; fix += 2)
      add_fix(layer, 30.0 * fix, quay * Metres{18.0 * vessel + noise(8), noise(11)});
    layer.end_line();
  }
  return layer;
}

}  // namespace

std::optional<BenchLayer> make_fleet(const std::string& name) {
  const std::string kind = name.substr(0, name.rfind('-'));
  const auto size = [&] { return std::stoi(name.substr(kind.size() + 1)); };
  if (kind == "fleet-days") return fleet(size());
  if (kind == "reception-gaps") return lane_trips(size(), 5, 20, 100, false);
  if (kind == "trips") return lane_trips(size(), 1, 30, 10, true);
  if (kind == "neighbours") return neighbours(size());
  return std::nullopt;
}

}  // namespace geoarc::bench
