// Random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace geoarc::bench {

class Noise {
 public:
  explicit Noise(std::uint64_t seed) : bits_(seed) {}

  // Uniform in [-size, size).
  double operator()(double size) { return size * (static_cast<double>(bits_() >> 11) * 0x1p-52 - 1); }

  double between(double low, double high) { return (low + high) / 2 + (*this)((high - low) / 2); }

  // By the method of Box and Muller.
  double normal(double deviation) {
    const double radius = deviation * std::sqrt(-2 * std::log(1 - between(0, 1)));
    return radius * std::cos((*this)(std::numbers::pi));
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace geoarc::bench
