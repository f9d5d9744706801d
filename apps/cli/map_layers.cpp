#include "map_layers.h"

#include <span>

#include "geoarc/io/bytes.h"

namespace geoarc::cli {
namespace {

void copy_part(const io::Shape& from, const io::Shape::Part& part, io::Shape& to) {
  to.add(part.role, std::span(from.vertices).subspan(part.begin, part.end - part.begin));
}

}  // namespace

void MapLayers::add(const std::vector<io::MapResult>& batch) {
  layers_.resize(batch.size());
  io::Shape shape;
  for (std::size_t layer = 0; layer < batch.size(); ++layer) {
    layers_[layer].label = batch[layer].label;
    for (std::size_t row = 0; row < batch[layer].rows; ++row) {
      shape.clear();
      batch[layer].fill_shape(row, shape);
      for (const io::Shape::Part& part : shape.parts) copy_part(shape, part, layers_[layer].parts);
    }
  }
}

std::string MapLayers::to_bytes() const {
  std::string bytes;
  for (const Layer& layer : layers_) {
    io::put_array(bytes, layer.label);
    io::put_shape(bytes, layer.parts);
  }
  return bytes;
}

void MapLayers::merge(std::string_view bytes) {
  MapLayers other;
  for (io::ByteReader reader(bytes); !reader.rest().empty();)
    other.layers_.push_back({std::string(reader.text()), reader.shape()});
  add(other.results());
}

std::vector<io::MapResult> MapLayers::results() const {
  std::vector<io::MapResult> results;
  results.reserve(layers_.size());
  for (const Layer& layer : layers_) {
    const auto fill_shape = [&layer](std::size_t row, io::Shape& shape) {
      copy_part(layer.parts, layer.parts.parts[row], shape);
    };
    results.push_back({.label = layer.label, .rows = layer.parts.parts.size(), .fill_shape = fill_shape});
  }
  return results;
}

}  // namespace geoarc::cli
