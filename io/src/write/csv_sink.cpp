#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "geoarc/engine.h"
#include "io/src/write/csv_text.h"
#include "io/src/write/in_order.h"
#include "io/src/write/output_crs.h"
#include "io/src/write/packing.h"
#include "io/src/write/sink.h"
#include "io/src/write/staging.h"
#include "io/src/write/stream.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

CsvStyle style_for(const Output& output, const Table& schema) {
  CsvStyle style = csv_style(output);
  style.wkt = (style.wkt || schema.wkt_in_csv) && schema.shape_type() != ShapeType::kNone;
  return style;
}

// The CRS goes into NAME.csv.prj, since NAME.prj may be a shapefile's. WGS 84 needs none, unless a reader
// would otherwise take NAME.prj for this table's.
void write_crs(const Output& output, const std::string& crs_wkt, const std::filesystem::path& staged) {
  const auto has_sibling = [&](const char* extension) {
    std::error_code error;
    return std::filesystem::exists(resolve_target(output).replace_extension(extension), error);
  };
  if (is_plainly_wgs84(crs_wkt) && (!has_sibling("prj") || has_sibling("shp"))) return;
  const GdalSession session;
  const CrsOwner crs = parse_crs(crs_wkt);  // It may be a code.
  if (!crs) fail_to_write(output, "its CRS is unreadable");
  Stream prj(output, staged.string() + ".prj");
  prj.write(to_wkt(crs.get()));
  prj.close();
}

class CsvSink final : public Sink {
 public:
  CsvSink(const Output& output, const Table& schema) : output_(output) {
    const CsvStyle style = style_for(output, schema);
    if (writes_to_stream(output)) {
      stream_.emplace(output);
    } else {
      stream_.emplace(output, staging_.emplace(output).file());
      if (schema.shape_type() != ShapeType::kNone) write_crs(output, schema.crs_wkt, staging_->file());
    }
    std::vector<Heading> headings = schema.headings();
    // First, so that it keeps the name by which readers know it.
    if (style.wkt) headings.insert(headings.begin(), {.name = "WKT", .type = FieldType::kText});
    std::vector<std::string> names = distinct_names(output, table_format(output), headings);
    if (style.wkt) std::rotate(names.begin(), names.begin() + 1, names.end());
    stream_->write(CsvText(style).header(names));
  }

  void write(const Table& batch, const WriteProgress& progress) override {
    std::size_t written = 0;
    format_csv_rows(output_, batch, [&](std::string_view text, std::size_t rows) {
      stream_->write(text);
      written += rows;
      if (progress) progress(static_cast<double>(written) / static_cast<double>(batch.rows()));
    });
  }

  void write_pack(const Table& /*schema*/, std::size_t /*rows*/, ByteReader pack) override {
    stream_->write(pack.rest());
  }

  void commit() override {
    stream_->close();
    if (staging_) staging_->commit();
  }

 private:
  const Output& output_;
  std::optional<Staging> staging_;
  std::optional<Stream> stream_;
};

}  // namespace

void format_csv_rows(const Output& output, const Table& batch,
                     const std::function<void(std::string_view, std::size_t)>& take) {
  const CsvStyle style = style_for(output, batch);
  const std::size_t block_rows = rows_per_block(batch, style.wkt);
  const std::size_t blocks = (batch.rows() + block_rows - 1) / block_rows;
  const std::size_t threads =
      std::clamp<std::size_t>(blocks, 1, output.threads > 0 ? output.threads : available_threads());
  const auto rows_in = [&](std::size_t block) {
    return std::min(block_rows, batch.rows() - block * block_rows);
  };
  std::vector<Block> cells(threads);
  std::vector<CsvText> texts(threads * kSlotsPerThread, CsvText(style));
  const auto make = [&](std::size_t block, std::size_t thread, std::size_t slot) {
    batch.fill(block * block_rows, rows_in(block), style.wkt, cells[thread]);
    return texts[slot].rows(batch, cells[thread]);
  };
  make_in_order(blocks, threads, make,
                [&](std::size_t block, std::string_view text) { take(text, rows_in(block)); });
}

std::unique_ptr<Sink> make_csv_sink(const Output& output, const Table& schema) {
  return std::make_unique<CsvSink>(output, schema);
}

}  // namespace geoarc::io
