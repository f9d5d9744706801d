#include <cpl_string.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/src/table/angles.h"
#include "engine/src/table/columns/well_known.h"
#include "io/src/gdal_session.h"
#include "io/src/write/gdal_fields.h"
#include "io/src/write/output_crs.h"
#include "io/src/write/packing.h"
#include "io/src/write/sink.h"
#include "io/src/write/staging.h"
#include "io/src/write/target.h"
#include "io/src/write/watched_files.h"

namespace geoarc::io {
namespace {

OGRwkbGeometryType gdal_type(ShapeType type) {
  switch (type) {
    case ShapeType::kNone: return wkbNone;
    case ShapeType::kPoint: return wkbPoint;
    case ShapeType::kMultiPoint: return wkbMultiPoint;
    case ShapeType::kLine: return wkbMultiLineString;
    case ShapeType::kPolygon: return wkbMultiPolygon;
    default: return wkbUnknown;
  }
}

// A shapefile holds one type of geometry, so among lines a point becomes a line without length.
void turn_points_into_lines(Shape& shape) {
  for (auto part = shape.parts.begin(); part != shape.parts.end(); ++part) {
    if (part->role != PartRole::kPoint) continue;
    const auto repeat = [&](auto& values) {
      if (!values.empty())
        values.insert(values.begin() + static_cast<std::ptrdiff_t>(part->end), values[part->begin]);
    };
    repeat(shape.vertices);
    repeat(shape.z);
    repeat(shape.m);
    *part = {PartRole::kLine, part->begin, part->end + 1};
    for (auto later = part + 1; later != shape.parts.end(); ++later)
      *later = {later->role, later->begin + 1, later->end + 1};
  }
}

// Older GDALs pass over such a row in silence.
bool flatgeobuf_keeps_rows_without_geometry() {
  static const bool keeps = [] {
    constexpr const char* kPath = "/vsimem/geoarc-trial.fgb";
    const GdalSession session;
    DatasetOwner dataset(GDALCreate(GDALGetDriverByName("FlatGeobuf"), kPath, 0, 0, 0, GDT_Unknown, nullptr));
    const std::vector<std::string> options = {"SPATIAL_INDEX=NO"};
    OGRLayerH layer = GDALDatasetCreateLayer(dataset.get(), "trial", nullptr, wkbPoint,
                                             const_cast<char**>(c_strings(options).data()));
    if (layer == nullptr) return false;
    std::ignore = OGR_L_CreateFeature(layer, FeatureOwner(OGR_F_Create(OGR_L_GetLayerDefn(layer))).get());
    dataset.reset();
    dataset.reset(GDALOpenEx(kPath, GDAL_OF_VECTOR, c_strings({"FlatGeobuf"}).data(), nullptr, nullptr));
    const bool has_row = dataset && OGR_L_GetFeatureCount(GDALDatasetGetLayer(dataset.get(), 0), TRUE) == 1;
    dataset.reset();
    VSIUnlink(kPath);
    return has_row;
  }();
  return keeps;
}

void refuse_dropping_rows(const Output& output, const Format& format) {
  if (!format.is_flatgeobuf()) return;
  const bool is_indexed = CPLFetchBool(c_strings(output.creation_options).data(), "SPATIAL_INDEX", false);
  if (!is_indexed && flatgeobuf_keeps_rows_without_geometry()) return;
  fail_to_write(output, "this GDAL drops rows without geometry from a FlatGeobuf. Write a .gpkg or .csv");
}

class GdalSink final : public Sink {
 public:
  GdalSink(const Output& output, Format format, const Table& schema)
      : output_(output), format_(std::move(format)), staging_(output), watch_(staging_.file().parent_path()) {
    GdalSession session;
    // The staged file is thrown away after any failure, so it needs neither a journal nor waits for the disk.
    session.configure("OGR_SQLITE_JOURNAL", "MEMORY");
    session.configure("OGR_SQLITE_SYNCHRONOUS", "OFF");
    session.configure("OGR_SQLITE_CACHE", "128");
    try {
      fields_.emplace(output, format_, schema.headings());
      open(session);
      create_layer(session, schema);
    } catch (...) {
      close();
      throw;
    }
  }

  ~GdalSink() override {
    const GdalSession session;
    close();
  }

  void write(const Table& batch, const WriteProgress& progress) override {
    GdalSession session;
    // GDAL reads these once for the process, when it first prints a coordinate.
    session.configure("OGR_WKT_PRECISION", "20");
    session.configure("OGR_WKT_ROUND", "NO");
    const std::size_t block_rows = rows_per_block(batch, true);
    Block block;
    for (std::size_t first = 0; first < batch.rows(); first += block_rows) {
      batch.fill(first, std::min(block_rows, batch.rows() - first), true, block);
      bool written = true;
      for (std::size_t row = 0; written && row < block.rows; ++row) {
        fields_->set(feature_.get(), block.row(row));
        if (block.shapes.empty() || block.shapes[row].parts.empty()) refuse_dropping_rows(output_, format_);
        if (!block.shapes.empty()) set_geometry(batch, block.shapes[row]);
        OGR_F_SetFID(feature_.get(), OGRNullFID);
        written = OGR_L_CreateFeature(layer_, feature_.get()) == OGRERR_NONE;
      }
      check(session, written);
      if (progress) progress(static_cast<double>(first + block.rows) / static_cast<double>(batch.rows()));
    }
  }

  void write_pack(const Table& schema, std::size_t rows, ByteReader pack) override {
    write(unpack_cells(schema, rows, pack), {});
  }

  void commit() override {
    GdalSession session;
    if (format_.is_database()) check(session, GDALDatasetCommitTransaction(dataset_.get()) == OGRERR_NONE);
    close();
    check(session, true);
    fields_->finish(staging_.file());
    staging_.commit();
    if (!format_.keeps_all_digits) {
      notify(format_.driver +
             " may round the last digits of numbers. CSV, GPKG and FlatGeobuf keep them all.");
    }
  }

 private:
  DatasetOwner open_staged(unsigned flags) const {
    return DatasetOwner(GDALOpenEx(staging_.file().c_str(), GDAL_OF_VECTOR | flags,
                                   c_strings({format_.driver}).data(), nullptr, nullptr));
  }

  void open(GdalSession& session) {
    const std::string path =
        format_.is_database() ? staging_.file().string() : WatchedFiles::gdal_path(staging_.file());
    if (format_.is_database() && output_.overwrite && staging_.copy_database()) {
      dataset_ = open_staged(GDAL_OF_UPDATE);
      if (!dataset_) {
        fail_to_write(output_, fmt::format("it is no {} file that a layer can be added to. Remove it first",
                                           format_.driver));
      }
    } else {
      // Without this, GPX refuses every column that its schema lacks.
      const std::vector<std::string> options(format_.driver == "GPX" ? 1 : 0, "GPX_USE_EXTENSIONS=YES");
      dataset_.reset(GDALCreate(GDALGetDriverByName(format_.driver.c_str()), path.c_str(), 0, 0, 0,
                                GDT_Unknown, c_strings(options).data()));
    }
    check(session, dataset_ != nullptr);
  }

  std::vector<std::string> layer_options() const {
    std::vector<std::string> defaults = format_.layer_options;
    if (format_.is_database()) {
      // A column called fid would be taken for the key, which must be unique.
      defaults.insert(defaults.end(), {"OVERWRITE=YES", "FID=" + unused_name("fid", fields_->names()),
                                       "GEOMETRY_NAME=" + unused_name("geom", fields_->names())});
    }
    // Narrowing a shapefile's fields would cut its reals, which GDAL takes for padded text.
    const std::vector<std::string> fixed(format_.is_shapefile() ? 1 : 0, "RESIZE=NO");
    return with_defaults(with_defaults(fixed, output_.creation_options), defaults);
  }

  std::string layer_name() const {
    if (!output_.layer.empty()) return output_.layer;
    return writes_to_stream(output_) ? "geoarc" : std::filesystem::path(output_.path).stem().string();
  }

  void create_layer(GdalSession& session, const Table& schema) {
    const bool has_shapes = schema.shape_type() != ShapeType::kNone;
    if (has_shapes) crs_.emplace(output_, format_, schema.crs_wkt);
    OGRwkbGeometryType flat = gdal_type(schema.shape_type());
    if (format_.is_shapefile()) {
      if (schema.shape_type() == ShapeType::kMixed)
        fail_to_write(output_,
                      "the rows have polygons among other geometry, but a shapefile holds one type. Write a "
                      ".gpkg instead");
      if (schema.shape_type() == ShapeType::kLineOrPoint) flat = wkbMultiLineString;
      if (!has_shapes) flat = wkbPoint;  // GDAL would write a .dbf alone.
    }
    const bool keeps_m =
        GDALDatasetTestCapability(dataset_.get(), ODsCMeasuredGeometries) != 0 || format_.is_shapefile();
    if (schema.has_m && !keeps_m) notify("this format has no M values, so they are left out");
    const auto type = OGR_GT_SetModifier(flat, schema.has_z ? 1 : 0, schema.has_m && keeps_m ? 1 : 0);
    layer_ = GDALDatasetCreateLayer(dataset_.get(), layer_name().c_str(), crs_ ? crs_->handle() : nullptr,
                                    type, const_cast<char**>(c_strings(layer_options()).data()));
    check(session, layer_ != nullptr);
    fields_->create(layer_);
    feature_.reset(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
    check(session,
          !format_.is_database() || GDALDatasetStartTransaction(dataset_.get(), FALSE) == OGRERR_NONE);
  }

  void set_geometry(const Table& batch, Shape& shape) {
    for (LonLat& vertex : shape.vertices) vertex = in_unit(vertex, batch.unit, AngleUnit::kDegrees);
    crs_->move(shape.vertices);
    if (batch.shape_type() == ShapeType::kLineOrPoint && format_.is_shapefile())
      turn_points_into_lines(shape);
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature_.get());
    if (shape.parts.empty()) {
      OGR_F_SetGeometryDirectly(feature_.get(), nullptr);
    } else if (geometry != nullptr && batch.shape_type() == ShapeType::kPoint && !batch.has_z &&
               !batch.has_m) {
      OGR_G_SetPoint_2D(geometry, 0, shape.vertices[0].lon, shape.vertices[0].lat);
    } else {
      encode_wkb(shape, batch.shape_type(), wkb_);
      if (OGR_G_CreateFromWkbEx(wkb_.data(), nullptr, &geometry, wkb_.size()) != OGRERR_NONE) {
        fail_to_write(output_, "GDAL refused a row's geometry");
      }
      OGR_F_SetGeometryDirectly(feature_.get(), geometry);
    }
  }

  void check(GdalSession& session, bool succeeded) {
    watch_.check(output_);
    session.check<OutputError>("cannot write " + target_name(output_), succeeded);
    for (const std::string& warning : session.take_warnings()) notify(warning);
  }

  void notify(const std::string& notice) {
    constexpr std::size_t kMaxNotices = 10;
    if (notices_.size() == kMaxNotices || std::ranges::find(notices_, notice) != notices_.end()) return;
    notices_.push_back(notice);
    output_.notify(target_name(output_) + ": " + notice);
  }

  void close() {
    feature_.reset();
    dataset_.reset();
    crs_.reset();
  }

  const Output& output_;
  Format format_;
  Staging staging_;
  WatchedFiles watch_;
  std::optional<GdalFields> fields_;
  std::optional<OutputCrs> crs_;
  DatasetOwner dataset_;
  OGRLayerH layer_ = nullptr;
  FeatureOwner feature_;
  std::string wkb_;
  std::vector<std::string> notices_;
};

}  // namespace

void check_takes_rows_without_geometry(const Output& output) {
  refuse_dropping_rows(output, table_format(output));
}

std::unique_ptr<Sink> make_gdal_sink(const Output& output, Format format, const Table& schema,
                                     bool has_rows) {
  // Without an index, GDAL 3.6 writes no byte of an empty FlatGeobuf.
  if (format.is_flatgeobuf() && !has_rows) format.layer_options.clear();
  return std::make_unique<GdalSink>(output, std::move(format), schema);
}

}  // namespace geoarc::io
