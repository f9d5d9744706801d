#include "geoarc/io/map.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "engine/src/table/text.h"
#include "io/src/draw/canvas.h"
#include "io/src/draw/sketch.h"
#include "io/src/draw/trace.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr Rgb kMapColour = 0xFBFBF9;
constexpr Rgb kGraticuleColour = 0xE3E5E8;
constexpr Pen kSubjectPen{.colour = 0x3D85C0, .line_width = 1.4, .dot_radius = 3};
constexpr Pen kBackdropPen{.colour = 0x7A7F87, .line_width = 1, .dot_radius = 2.5};
constexpr Pen kOverlayPen{.colour = 0xA89F88, .line_width = 1, .dot_radius = 2};
// Vermilion, bluish green and purple stay distinct under the common kinds of colour blindness.
constexpr std::array<Rgb, 3> kResultColours = {0xD5460A, 0x00915F, 0x7B2D8E};
constexpr std::array<Rgb, 7> kZoneColours = {0xD5460A, 0x00915F, 0x7B2D8E, 0xE69F00,
                                             0x0B4F9E, 0xCC79A7, 0x5E3C00};

struct LegendEntry {
  std::string label;
  Rgb colour;
  bool is_dot;
};

// Returns the number of rows that have a shape.
std::size_t for_each_part(const MapResult& result,
                          const std::function<void(std::size_t row, std::span<const LonLat>)>& visit) {
  const auto cursor = result.fill_shape;
  std::size_t shapes = 0;
  Shape shape;
  for (std::size_t row = 0; row < result.rows; ++row) {
    shape.clear();
    cursor(row, shape);
    shapes += shape.parts.empty() ? 0 : 1;
    for (const Shape::Part& part : shape.parts) {
      visit(row, std::span(shape.vertices).subspan(part.begin, part.end - part.begin));
    }
  }
  return shapes;
}

double size_of(const Coverage& coverage) {
  const Box extent = coverage.extent();
  return coverage.empty() ? 1e9 : extent.east - extent.west + extent.north - extent.south;
}

// The input that covers least ground is the map's subject, and any other its backdrop.
struct Framing {
  std::size_t subject = 0;
  Box extent;
};

Framing choose_framing(const Map& map) {
  Framing framing;
  Coverage least;
  for (std::size_t i = 0; i < map.inputs.size(); ++i) {
    const Lines& lines = map.inputs[i].lines;
    if (map.inputs[i].is_overlay) continue;
    Coverage coverage;
    io::for_each_part(lines, [&](std::span<const LonLat> part) { coverage.add(part, lines.unit); });
    if (size_of(coverage) < size_of(least)) {
      least = coverage;
      framing.subject = i;
    }
  }
  for (const MapResult& result : map.results) {
    for_each_part(
        result, [&](std::size_t /*row*/, std::span<const LonLat> part) { least.add(part, map.result_unit); });
  }
  if (!least.empty()) framing.extent = roomy(least.extent());
  return framing;
}

LegendEntry draw_input(const Canvas& canvas, const MapInput& input, const Pen& pen) {
  Sketch sketch(canvas.frame());
  sketch.add(input.lines);
  sketch.draw(canvas, pen);
  return {.label = input.label, .colour = pen.colour, .is_dot = sketch.is_dotted()};
}

void draw_legend(const Canvas& canvas, const std::vector<LegendEntry>& entries, double y) {
  constexpr double kSymbolWidth = 32;
  constexpr double kGap = 28;
  cairo_t* cairo = canvas.cairo();
  double x = canvas.legend_origin().x;
  for (const LegendEntry& entry : entries) {
    canvas.set_colour(entry.colour);
    if (entry.is_dot) {
      cairo_arc(cairo, x + 12, y, 5, 0, 2 * std::numbers::pi);
    } else {
      cairo_rectangle(cairo, x, y - 1, 24, 3);
    }
    cairo_fill(cairo);
    const double room = canvas.legend_width() / static_cast<double>(entries.size()) - kSymbolWidth - kGap;
    const std::string label = canvas.fitted(entry.label, room);
    canvas.text(label, {.x = x + kSymbolWidth, .y = y});
    x += kSymbolWidth + canvas.text_width(label) + kGap;
  }
}

}  // namespace

void check_map_target(const Output& output, std::span<const std::string> input_paths) {
  if (extension_of(output.path) != "png") throw UsageError(output.path + ": a map's name ends in .png");
  check_target(output, input_paths);
}

void write_map(const Map& map, const Output& output) {
  check_map_target(output);
  const Framing framing = choose_framing(map);
  const Canvas canvas(Frame(framing.extent), map.title, kMapColour);
  canvas.begin_map(kGraticuleColour);
  std::vector<LegendEntry> inputs(map.inputs.size());
  for (std::size_t turn = 1; turn <= inputs.size(); ++turn) {  // The subject comes last, and so on top.
    const std::size_t i = (framing.subject + turn) % inputs.size();
    inputs[i] = draw_input(canvas, map.inputs[i],
                           i == framing.subject       ? kSubjectPen
                           : map.inputs[i].is_overlay ? kOverlayPen
                                                      : kBackdropPen);
  }

  struct Drawing {
    Sketch sketch;
    Rgb colour;
    std::size_t shapes;
  };
  std::vector<Drawing> drawings;
  std::vector<LegendEntry> results;
  for (std::size_t i = 0; i < map.results.size(); ++i) {
    const MapResult& result = map.results[i];
    const auto colours = result.zone ? std::span<const Rgb>(kZoneColours)
                                     : std::span(kResultColours).subspan(i % kResultColours.size(), 1);
    std::vector<Sketch> sketches(colours.size(), Sketch(canvas.frame()));
    bool is_dotted = false;
    const std::size_t shapes = for_each_part(result, [&](std::size_t row, std::span<const LonLat> part) {
      Sketch& sketch =
          sketches[result.zone ? static_cast<std::size_t>(result.zone(row)) % colours.size() : 0];
      sketch.add(part, map.result_unit);
      is_dotted = sketch.is_dotted();
    });
    if (shapes == 0) continue;
    results.push_back({result.label + (result.zone ? ", coloured by zone: " : ": ") + grouped(shapes),
                       colours.front(), is_dotted});
    for (std::size_t colour = 0; colour < colours.size(); ++colour)
      drawings.push_back({std::move(sketches[colour]), colours[colour], shapes});
  }
  // Dots go over lines, and rare results over common ones.
  std::ranges::stable_sort(drawings, std::greater(), [](const Drawing& drawing) {
    return std::pair(!drawing.sketch.is_dotted(), drawing.shapes);
  });
  for (const Drawing& drawing : drawings) {
    drawing.sketch.draw(canvas, {.colour = drawing.colour, .line_width = 2.6, .dot_radius = 4.5});
  }
  canvas.end_map();

  const Pixel origin = canvas.legend_origin();
  constexpr double kLineHeight = 28;
  draw_legend(canvas, inputs, origin.y);
  draw_legend(canvas, results, origin.y + kLineHeight);
  if (results.empty()) canvas.text("No results", {.x = origin.x, .y = origin.y + kLineHeight});
  canvas.save(output);
}

}  // namespace geoarc::io
