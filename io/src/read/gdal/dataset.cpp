#include <fmt/core.h>

#include <array>
#include <future>

#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "io/src/read/blocks/cuts.h"
#include "io/src/read/formats.h"
#include "io/src/read/gdal/crs.h"
#include "io/src/read/gdal/geojson.h"
#include "io/src/read/gdal/layer_cursor.h"

namespace geoarc::io {
namespace {

// Drivers that read the file and no more, or that fetch only through the calls that a session refuses.
// Others, such as VRT, can open a database connection.
constexpr std::array<std::string_view, 21> kLocalDrivers = {
    kShapefileDriver, "GPKG",   "SQLite", "FlatGeobuf", "GeoJSON", "GeoJSONSeq",   "ESRIJSON",
    "TopoJSON",       "JSONFG", "LIBKML", "KML",        "GPX",     "GML",          "OGR_GMT",
    "Parquet",        "Arrow",  "DXF",    "S57",        "OSM",     "MapInfo File", "OpenFileGDB"};

// These formats do not say which rings are holes. GDAL would guess on the plane, in quadratic time.
bool has_loose_rings(const std::string& driver) {
  return is_one_of(driver, {kShapefileDriver, "OpenFileGDB", "ESRIJSON"});
}

void configure(GdalSession& session, const std::string& driver) {
  if (has_loose_rings(driver)) {
    session.configure("OGR_ORGANIZE_POLYGONS", "SKIP");
    // GDAL then warns of every shape with several rings, which is no fault of the file.
    session.intercept([](std::string_view message) {
      return message.find("cannot be translated to Simple Geometry") != std::string_view::npos;
    });
  }
  session.configure("OGR_GEOMETRY_ACCEPT_UNCLOSED_RING", "YES");
  session.configure("OGR_GEOJSON_MAX_OBJ_SIZE", "0");
  session.configure("OGR_SQLITE_STATIC_VIRTUAL_OGR", "NO");  // Tables that link to other data sources.
  session.configure("SHAPE_RESTORE_SHX", "NO");
  session.configure("USE_OSR_FIND_MATCHES", "NO");  // A search for an EPSG code, which is slow.
}

void check_driver(const ReadJob& job, const std::string& driver) {
  if (is_one_of(driver, {"XLSX", "XLS", "ODS"})) job.fail("is a spreadsheet. Save the sheet as CSV.");
  if (driver.empty()) {
    const bool is_parquet = extension_of(job.path) == "parquet" && GDALGetDriverByName("Parquet") == nullptr;
    job.fail(is_parquet ? kNoParquet : "is damaged, or in no vector format that GDAL knows.");
  }
  if (job.options.allow_network || std::ranges::find(kLocalDrivers, driver) != kLocalDrivers.end()) return;
  job.fail(
      fmt::format("is a {} file, which can link to the network. Convert it to CSV or GeoPackage, or give "
                  "--allow-network.",
                  driver));
}

// A fetch that was refused is no damage. But a file that links to its CRS would pass for WGS 84.
void check_links(const ReadJob& job, const std::string& driver, GdalSession& session) {
  if (session.refused_url().empty()) return;
  session.take_failure();
  if (driver == "GML" || !job.options.crs.empty()) return;
  job.fail(
      fmt::format("links to {}, which was not fetched. Give its CRS with --crs, or give --allow-network.",
                  in_quotes(session.refused_url())));
}

void refuse_unreadable_crs(const ReadJob& job) {
  if (job.options.crs.empty()) job.fail("its CRS is unreadable. Give it with --crs.");
}

DatasetOwner open_dataset(const ReadJob& job, const std::string& driver, GdalSession& session) {
  std::vector<std::string> options = job.options.open_options;
  if (driver == "GeoJSON") options.emplace_back("DATE_AS_STRING=YES");  // Text stays as it was written.
  if (driver == "GML") options.emplace_back("WRITE_GFS=NO");
  if (driver == kShapefileDriver) std::ranges::copy(shapefile_open_options(job), std::back_inserter(options));
  const std::array<const char*, 2> drivers = {driver.c_str(), nullptr};
  DatasetOwner dataset(GDALOpenEx(job.path.c_str(), GDAL_OF_VECTOR | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR,
                                  drivers.data(), c_strings(options).data(), nullptr));
  check_links(job, driver, session);
  const std::string failure = session.take_failure();
  if (dataset && failure.starts_with("PROJ:")) {
    refuse_unreadable_crs(job);
  } else if (!dataset || !failure.empty()) {
    job.fail(fmt::format("is cut short, damaged or not valid {}: {}", driver, failure));
  }
  return dataset;
}

std::optional<Crs> read_crs(const ReadJob& job, OGRLayerH layer, const std::string& shp_path,
                            GdalSession& session) {
  OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer);
  const std::string failure = session.take_failure();
  if (crs != nullptr) return describe_crs(crs);
  const std::optional<std::string> prj = shp_path.empty() ? std::nullopt : find_sidecar(shp_path, "prj");
  const bool has_unreadable_crs = !failure.empty() || (prj && file_size(*prj) > 0U);
  if (has_unreadable_crs) refuse_unreadable_crs(job);
  return std::nullopt;
}

// The layer's .shp, if the dataset is one or a folder of them.
std::string find_shp(const ReadJob& job, OGRLayerH layer) {
  if (extension_of(job.path) == "shp") return job.path;
  return find_sidecar(job.path + "/" + OGR_L_GetName(layer) + ".shp", "shp").value_or("");
}

// A FlatGeobuf that is cut between two features ends without an error.
void check_feature_count(const ReadJob& job, std::int64_t stated, const RawLayer& raw) {
  const Omissions& omitted = raw.layer.omitted;
  const std::int64_t found = static_cast<std::int64_t>(raw.layer.feature_count()) + omitted.without_geometry +
                             omitted.other_geometry + omitted.invalid;
  if (found < stated) job.fail(fmt::format("is cut short: it has {} of its {} features.", found, stated));
}

void keep_warnings(GdalSession& session, RawLayer& raw) {
  for (const std::string& warning : session.take_warnings()) {
    if (!warning.starts_with("Non closed ring")) raw.diagnose(Topic::kWarning, "GDAL warns: " + warning);
  }
}

// GDAL's cost for each feature outweighs all else, so each thread opens the file and takes a range of them.
// Nothing if that would not pay, or if only reading them in order can tell their kind or their first fault.
std::optional<RawLayer> read_side_by_side(const ReadJob& job, const std::string& driver, GDALDatasetH dataset,
                                          OGRLayerH layer) {
  constexpr std::int64_t kFewestFeatures = 16'384;
  if (job.threads == 1 || job.path.starts_with("/vsi") ||
      !is_one_of(driver, {kShapefileDriver, "GPKG", "FlatGeobuf"}) ||
      OGR_L_GetFeatureCount(layer, FALSE) < 2 * kFewestFeatures) {
    return std::nullopt;
  }
  const std::optional<FeatureRange> fids = job.range ? job.range : LayerCursor::seekable_fids(dataset, layer);
  if (!fids || fids->end - fids->first < 2 * kFewestFeatures) return std::nullopt;
  const std::vector<FeatureRange> ranges =
      cut_evenly(*fids, std::min<std::int64_t>(job.threads, (fids->end - fids->first) / kFewestFeatures));
  const std::string layer_name = OGR_L_GetName(layer);
  std::vector<RawLayer> raws(ranges.size());
  try {
    run_tasks(ranges.size(), job.threads, [&](std::size_t index) {
      ReadJob part = job;
      part.range = ranges[index];
      GdalSession session(job.options.allow_network);
      configure(session, driver);
      const DatasetOwner own = open_dataset(part, driver, session);
      raws[index] = read_features(part, GDALDatasetGetLayerByName(own.get(), layer_name.c_str()), session);
      keep_warnings(session, raws[index]);
    });
  } catch (const InputError&) {
    return std::nullopt;
  }
  const std::int64_t end_fid = raws.back().end_fid;
  for (RawLayer& raw : raws) raw.end_fid = raw.first_fid;  // They have their file's fids already.
  for (RawLayer& raw : std::span(raws).subspan(1)) raw.layer.notices.clear();
  std::optional<RawLayer> joined = join_ranges(std::move(raws), job.threads);
  if (joined) joined->end_fid = end_fid;
  return joined;
}

// `geometry` is what a faster reader has made of the features, if any has. It is first looked at once the
// CRS, which takes a while, is known.
RawLayer read_through_gdal(const ReadJob& job, const std::string& driver, GdalSession& session,
                           const std::function<std::optional<RawLayer>()>& geometry) {
  const DatasetOwner dataset = open_dataset(job, driver, session);
  OGRLayerH layer = pick_layer(job, dataset.get());
  session.check<InputError>(job.name + ": is cut short or damaged");
  const std::string shp_path = driver == kShapefileDriver ? find_shp(job, layer) : "";
  if (!shp_path.empty() && shp_path != job.path) check_shapefile(job, shp_path);
  std::optional<Crs> crs = read_crs(job, layer, shp_path, session);

  const bool is_gpx = driver == "GPX";
  const bool states_count = driver == "FlatGeobuf" && job.options.where.empty() && !job.range;
  const std::int64_t stated_count = states_count ? OGR_L_GetFeatureCount(layer, FALSE) : 0;
  std::optional<RawLayer> ready = geometry();
  if (!ready) ready = read_side_by_side(job, driver, dataset.get(), layer);
  RawLayer raw = ready ? *std::move(ready) : read_features(job, layer, session, is_gpx ? "time" : "");
  check_feature_count(job, stated_count, raw);
  check_markup(job, layer, raw);
  if (is_gpx) add_gpx_fixes(job, dataset.get(), layer, session, raw);

  raw.crs = std::move(crs);
  const OGRwkbGeometryType type = OGR_GT_Flatten(OGR_L_GetGeomType(layer));
  raw.has_loose_rings = has_loose_rings(driver) && (type == wkbPolygon || type == wkbMultiPolygon);
  const char* edges = GDALGetMetadataItem(layer, "EDGES", nullptr);
  raw.declares_arcs = edges != nullptr && lower_case(edges) == "spherical";
  const std::string layer_name = OGR_L_GetName(layer);
  raw.layer.sources = {{job.name, GDALDatasetGetLayerCount(dataset.get()) > 1 ? layer_name : "", 0, 0}};
  if (!job.options.layer.empty()) {
    raw.has_named["--layer " + in_quotes(job.options.layer)] =
        lower_case(layer_name) == lower_case(job.options.layer);
  }
  keep_warnings(session, raw);
  return raw;
}

// Opening PROJ's database takes longer than all the rest of a small job, and most shapefiles do not need it.
std::optional<RawLayer> read_without_gdal(const ReadJob& job) {
  if (!job.options.layer.empty() || !job.options.open_options.empty()) return std::nullopt;
  const std::optional<std::string> prj = find_sidecar(job.path, "prj");
  const Buffer<char> wkt = prj ? read_bytes(job, *prj) : Buffer<char>();
  const std::optional<Crs> crs = known_crs({wkt.data(), wkt.size()});
  std::optional<RawLayer> raw = prj && !crs ? std::nullopt : read_plain_shapefile(job);
  if (!raw) return std::nullopt;
  raw->crs = crs;
  raw->layer.sources = {{job.name, "", 0, 0}};
  return raw;
}

std::optional<RawLayer> no_geometry() { return std::nullopt; }

// After a complaint, a second and slower reading finds the features at fault.
RawLayer read_geojson(ReadJob job, const std::string& driver, GdalSession& session) {
  const GeoJsonWatch watch(session);
  if (RawLayer raw = read_through_gdal(job, driver, session, no_geometry); watch.complaint().empty())
    return raw;
  job.options.open_options.emplace_back("@NATIVE_DATA=YES");
  RawLayer raw = read_through_gdal(job, driver, session, no_geometry);
  const bool is_explained =
      raw.layer.omitted.invalid > 0 || raw.layer.omitted.without_geometry > 0 || !job.options.where.empty();
  if (driver != "GeoJSON" || !is_explained)
    job.fail("has a geometry that is not valid GeoJSON: " + watch.complaint());
  return raw;
}

}  // namespace

std::string identify_driver(const ReadJob& job) {
  const GdalSession session(job.options.allow_network);
  const std::string extension = extension_of(job.path);
  if (extension == "shp") return kShapefileDriver;
  // Identifying can mean opening, so drivers that are not allowed are not asked.
  std::vector<std::string> asked(kLocalDrivers.begin(), kLocalDrivers.end());
  asked.insert(asked.end(), {"CSV", "XLSX", "XLS", "ODS", "OGR_VRT", "netCDF"});
  const std::vector<const char*> list = c_strings(asked);
  GDALDriverH driver = GDALIdentifyDriverEx(job.path.c_str(), GDAL_OF_VECTOR,
                                            job.options.allow_network ? nullptr : list.data(), nullptr);
  if (driver != nullptr) return GDALGetDriverShortName(driver);
  return extension == "geojson" ? "GeoJSON" : "";
}

std::optional<FeatureRange> seekable_fids(const ReadJob& job, const std::string& driver) {
  GdalSession session;
  configure(session, driver);
  const DatasetOwner dataset = open_dataset(job, driver, session);
  return LayerCursor::seekable_fids(dataset.get(), pick_layer(job, dataset.get()));
}

RawLayer read_dataset(ReadJob job, const std::string& driver) {
  job.driver = driver;
  check_driver(job, driver);
  GdalSession session(job.options.allow_network);
  configure(session, driver);
  if (driver.starts_with("GeoJSON")) return read_geojson(job, driver, session);
  if (extension_of(job.path) != "shp") return read_through_gdal(job, driver, session, no_geometry);

  check_shapefile(job, job.path);
  if (std::optional<RawLayer> raw = read_without_gdal(job)) return *std::move(raw);
  MemoryFolder folder;
  ReadJob indexed = job;
  if (!find_sidecar(job.path, "shx")) indexed.path = copy_shapefile(job, folder);
  auto geometry = std::async(job.threads > 1 ? std::launch::async : std::launch::deferred,
                             read_plain_shapefile, std::cref(indexed));
  return read_through_gdal(indexed, driver, session, [&] { return geometry.get(); });
}

}  // namespace geoarc::io
