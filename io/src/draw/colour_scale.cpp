#include "io/src/draw/colour_scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// Viridis, by Stéfan van der Walt and Nathaniel Smith (CC0): equal steps look equal, in grey too.
constexpr std::array<Rgb, 9> kRamp = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                      0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
constexpr double kLeastRatioForLog = 30;

Rgb ramp(double position) {
  const double along = position * (kRamp.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(along), kRamp.size() - 2);
  Rgb colour = 0;
  for (const unsigned shift : {16U, 8U, 0U}) {
    const double from = (kRamp.at(stop) >> shift) & 0xFFU;
    const double to = (kRamp.at(stop + 1) >> shift) & 0xFFU;
    colour |= static_cast<Rgb>(std::lround(std::lerp(from, to, along - static_cast<double>(stop)))) << shift;
  }
  return colour;
}

std::string number_text(double value, int digits) {
  const double size = std::abs(value);
  if (size < 1e4 || size >= 1e10 || (digits > 4 && value != std::round(value)))
    return fmt::format("{:.{}g}", value, size < 1000 ? digits : std::max(digits, 5));
  return fmt::format("{}{}", value < 0 ? "-" : "", grouped(std::llround(size)));
}

}  // namespace

ColourScale::ColourScale(std::vector<double> values, bool is_amount)
    : low_(std::ranges::min(values)),
      high_(std::ranges::max(values)),
      is_whole_(std::ranges::all_of(values, [](double value) { return value == std::floor(value); })) {
  std::erase_if(values, [](double value) { return value <= 0; });
  if (!is_amount || low_ < 0 || values.empty()) return;
  // The few cells that a line barely enters would take up most of a log scale.
  const auto faint = values.begin() + std::ssize(values) / 50;
  std::ranges::nth_element(values, faint);
  if (high_ < kLeastRatioForLog * *faint) return;
  is_log_ = true;
  has_lower_ = low_ < *faint;
  low_ = *faint;
}

double ColourScale::position(double value) const {
  if (value >= high_) return 1;
  if (value <= low_) return 0;
  if (is_log_) return (std::log(value) - std::log(low_)) / (std::log(high_) - std::log(low_));
  return (value / 2 - low_ / 2) / (high_ / 2 - low_ / 2);  // Halved, the range cannot overflow.
}

Rgb ColourScale::colour(double value) const { return ramp(position(value)); }

std::vector<double> ColourScale::ticks() const {
  std::vector<double> ticks = {high_, low_};  // The ends come first, so that others make way for them.
  if (is_log_) {
    for (const double factor : {1, 3}) {
      for (auto power = std::lround(std::log10(low_)) - 1; static_cast<double>(power) < std::log10(high_);
           ++power) {
        ticks.push_back(factor * std::pow(10, power));
      }
      if (high_ > 1e4 * low_) break;
    }
  } else if (high_ > low_) {
    constexpr int kMostTicks = 8;
    const double step = std::max(round_step(high_ / kMostTicks - low_ / kMostTicks), is_whole_ ? 1.0 : 0.0);
    for (int i = 0; i <= kMostTicks; ++i) ticks.push_back((std::ceil(low_ / step) + i) * step);
  }
  std::erase_if(ticks, [&](double tick) { return !(tick >= low_ && tick <= high_); });
  return ticks;
}

void ColourScale::draw_bar(const Canvas& canvas, const std::string& label) const {
  constexpr int kWidth = 700;
  constexpr double kHeight = 16;
  constexpr double kLeastGap = 14;
  cairo_t* cairo = canvas.cairo();
  const double left = std::round(canvas.legend_origin().x + (canvas.legend_width() - kWidth) / 2);
  const double top = canvas.legend_origin().y + 10;
  canvas.text(canvas.fitted(label + (is_log_ ? ", log scale" : ""), canvas.legend_width()),
              {.x = left + kWidth / 2.0, .y = top - 14}, 0.5);
  for (int x = 0; x < kWidth; ++x) {
    canvas.set_colour(ramp(high_ > low_ ? (x + 0.5) / kWidth : 1));
    cairo_rectangle(cairo, left + x, top, 1, kHeight);
    cairo_fill(cairo);
  }
  // Enough digits to tell the ticks of a narrow range apart.
  const double narrowness = high_ > low_ ? std::max(std::abs(low_), std::abs(high_)) / (high_ - low_) : 1;
  const int digits = 3 + static_cast<int>(std::ceil(std::log10(std::max(narrowness, 1.0))));
  std::vector<std::pair<double, double>> taken;  // The middle and half the width of each number so far.
  for (const double tick : ticks()) {
    const std::string text =
        fmt::format("{}{}", has_lower_ && tick == low_ ? "≤ " : "", number_text(tick, digits));
    const double x = left + (high_ > low_ ? std::round(position(tick) * (kWidth - 1)) : kWidth / 2.0);
    const double half = canvas.text_width(text) / 2;
    const auto collides = [&](const auto& other) {
      return std::abs(other.first - x) < other.second + half + kLeastGap;
    };
    if (std::ranges::any_of(taken, collides)) continue;
    taken.emplace_back(x, half);
    canvas.text(text, {.x = x, .y = top + kHeight + 16}, 0.5);
    cairo_rectangle(cairo, x, top + kHeight, 1, 5);
    cairo_fill(cairo);
  }
}

}  // namespace geoarc::io
