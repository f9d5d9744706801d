// Reads written files back with bare GDAL, so that no fault of the writer can hide behind geoarc's reader.
#pragma once

#include <gdal.h>
#include <gmock/gmock.h>
#include <ogr_api.h>
#include <sys/resource.h>

#include <memory>
#include <string>
#include <vector>

#include "geoarc/io/write.h"
#include "support/folder.h"

namespace geoarc::test {

using Dataset = std::unique_ptr<void, void (*)(GDALDatasetH)>;

// Throws if GDAL cannot open it.
Dataset open_dataset(const std::string& path);

class WrittenLayer {
 public:
  explicit WrittenLayer(const std::string& path, const std::string& layer = "");
  WrittenLayer(const WrittenLayer&) = delete;
  WrittenLayer& operator=(const WrittenLayer&) = delete;
  ~WrittenLayer();

  std::size_t rows() const { return features_.size(); }
  std::vector<std::string> names() const;
  std::string type(const char* field) const;  // GDAL's name for it.
  std::string crs_name() const;

  std::string text(std::size_t row, const char* field) const;  // "null" for null.
  double real(std::size_t row, const char* field) const;
  LonLat point(std::size_t row) const;
  std::string wkt(std::size_t row) const;  // "null" for null.

 private:
  int index(const char* field) const;

  Dataset dataset_;
  OGRLayerH layer_;
  std::vector<OGRFeatureH> features_;
};

// Points with one column, n, which counts from `first`.
io::Table numbered_points(std::size_t rows, int first = 0);

// While it lives, no file can grow past `bytes`, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(std::size_t bytes);
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk();

 private:
  rlimit usual_{};
};

// The message of the Exception that `call` throws.
template <class Exception, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Exception& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace geoarc::test
