// The results for --map, gathered batch by batch.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "geoarc/io/map.h"

namespace geoarc::cli {

class MapLayers {
 public:
  // Every batch has the same labels in the same order.
  void add(const std::vector<io::MapResult>& batch);

  // For merge() in another process, which adds these results after its own.
  std::string to_bytes() const;
  void merge(std::string_view bytes);

  // They refer to this object.
  std::vector<io::MapResult> results() const;

 private:
  struct Layer {
    std::string label;
    io::Shape parts;  // Of all its rows.
  };

  std::vector<Layer> layers_;
};

}  // namespace geoarc::cli
