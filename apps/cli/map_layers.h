// The results for --map, gathered batch by batch.
#pragma once

#include <string>
#include <vector>

#include "geoarc/io/map.h"

namespace geoarc::cli {

class MapLayers {
 public:
  // Every batch has the same labels in the same order.
  void add(const std::vector<io::MapResult>& batch);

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
