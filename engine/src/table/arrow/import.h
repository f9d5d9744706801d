// A table that another library hands over as an Arrow stream.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/src/table/arrow/c_interface.h"
#include "geoarc/io/layer.h"

namespace geoarc::io {

using ArrowMetadata = std::map<std::string, std::string>;

// Holds the stream's batches, and converts a column when it is asked for. Each call throws InputError.
class ArrowTable {
 public:
  explicit ArrowTable(ArrowArrayStream& stream);

  std::size_t rows() const { return rows_; }
  std::vector<std::string> names() const;
  ArrowMetadata metadata() const;
  ArrowMetadata metadata_of(std::size_t column) const;
  bool is_binary(std::size_t column) const;

  Field field(std::size_t column) const;

  // `encoding` is "wkb", or one of GeoArrow's own, such as "multipolygon". Null and empty geometries have no
  // parts. Interleaved coordinates of one batch are not copied.
  Layer geometry(std::size_t column, const std::string& encoding, bool keep_zm) const;

 private:
  // Calls visit(array, first, end) with the column's rows in each batch.
  template <class Visit>
  void for_each_batch(std::size_t column, const Visit& visit) const {
    for (const auto& batch : batches_)
      visit(*batch->children[column], batch->offset, batch->offset + batch->length);
  }

  std::shared_ptr<ArrowSchema> schema_ = make_arrow<ArrowSchema>();
  std::vector<std::shared_ptr<ArrowArray>> batches_;
  std::size_t rows_ = 0;
};

// Of a column of text or bytes, in any of Arrow's three layouts for those.
std::string_view bytes_at(const ArrowSchema& schema, const ArrowArray& array, std::int64_t index);

}  // namespace geoarc::io
