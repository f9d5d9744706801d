#include <cpl_string.h>
#include <cpl_vsi.h>

#include <numeric>

#include "engine/src/table/mesh/read_mesh.h"
#include "engine/src/table/text.h"
#include "io/src/read/formats.h"
#include "io/src/read/mesh/netcdf.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kHeadBytes = 1024;

bool is_table_extension(const std::string& extension) {
  return is_one_of(extension, {"csv", "tsv", "psv", "txt", "dat", "xy", "xyz"});
}

bool is_dataset_extension(const std::string& extension) {
  return is_one_of(extension, {"shp", "gpkg", "fgb", "geojson", "json", "kml", "gpx", "gml", "gmt", "tab",
                               "mif", "gdb", "parquet", "nc"});
}

// A stream has no name, and some readers go by the extension.
const char* extension_for(std::string_view head) {
  if (head.starts_with("PK\3\4")) return ".zip";
  if (head.starts_with("\x1f\x8b")) return ".gz";
  if (head.starts_with("SQLite format")) return ".gpkg";
  if (head.starts_with("fgb\3")) return ".fgb";
  if (head.starts_with(std::string_view("\0\0\x27\x0a", 4))) return ".shp";
  if (head.find("<kml") != std::string_view::npos) return ".kml";
  return head.find("@VGMT") != std::string_view::npos ? ".gmt" : "";
}

std::string hold_stream(const ReadJob& job, MemoryFolder& folder) {
  Buffer<char> bytes = read_bytes(job, job.path == "-" ? "/dev/stdin" : job.path);
  if (bytes.size() == 0) job.fail("is empty.");
  const std::string name =
      std::string("stream") + extension_for({bytes.data(), std::min(bytes.size(), kHeadBytes)});
  return folder.add(name, std::move(bytes));
}

std::string stem_of(const std::string& path) { return without_extension(path.substr(path.rfind('/') + 1)); }

// Tables count only where there is nothing else: beside a shapefile, they are its notes.
std::vector<std::string> list_archive(const ReadJob& job, const std::string& root) {
  const Owner<char**, CSLDestroy> entries(VSIReadDirRecursive(root.c_str()));
  if (!entries) job.fail("is not a whole zip archive: it is cut short, damaged or empty.");
  std::vector<std::string> datasets;
  std::vector<std::string> tables;
  for (char** entry = entries.get(); *entry != nullptr; ++entry) {
    std::string_view member = *entry;
    take_suffix(member, "/");
    if (member.starts_with("__MACOSX") || stem_of(std::string(member)).starts_with("._")) continue;
    if (is_dataset_extension(extension_of(member))) datasets.emplace_back(member);
    if (is_table_extension(extension_of(member))) tables.emplace_back(member);
  }
  if (std::ranges::any_of(tables, [](const std::string& name) { return extension_of(name) == "csv"; })) {
    std::erase_if(tables, [](const std::string& name) { return extension_of(name) == "txt"; });
  }
  return datasets.empty() ? tables : datasets;
}

void enter_archive(ReadJob& job) {
  const std::string root = "/vsizip/{" + job.path + "}";
  const std::vector<std::string> members = list_archive(job, root);
  if (members.empty()) job.fail("holds no vector file or table.");
  std::vector<std::string> chosen = members;
  if (members.size() > 1 && !job.options.layer.empty()) {
    const std::string& name = job.options.layer;
    std::erase_if(chosen,
                  [&](const std::string& member) { return member != name && stem_of(member) != name; });
  }
  const auto folder_of = [](const std::string& member) {
    return ("/" + member).substr(0, member.rfind('/') + 1);
  };
  const auto is_shapefile_beside_first = [&](const std::string& member) {
    return extension_of(member) == "shp" && folder_of(member) == folder_of(members[0]);
  };
  if (chosen.size() == 1) {
    job.path = root + "/" + chosen[0];
    if (members.size() > 1) job.options.layer.clear();
  } else if (std::ranges::all_of(members, is_shapefile_beside_first)) {
    job.path = root + folder_of(members[0]);  // GDAL takes them for the layers of one dataset.
  } else {
    job.fail("holds several files: " + quoted_list(members) + ". Pick one with --layer.");
  }
}

bool is_table(const ReadJob& job, std::string_view head, const std::string& driver) {
  const std::string extension = extension_of(job.path);
  if (head.find("@VGMT") != std::string_view::npos) return false;
  if (extension == "gmt" || driver == "CSV") return true;
  if (!driver.empty() || is_dataset_extension(extension)) return false;
  return is_table_extension(extension) || head.find('\0') == std::string_view::npos;
}

RawLayer read_unpacked(const ReadJob& job) {
  VSIStatBufL status{};
  const bool is_folder = VSIStatL(job.path.c_str(), &status) == 0 && VSI_ISDIR(status.st_mode);
  if (is_folder) {
    const std::string driver = identify_driver(job);
    if (!driver.empty() && driver != "CSV") return read_dataset(job, driver);
    job.fail("is a folder. Name a file in it, or several with a quoted glob such as 'FOLDER/*.csv'.");
  }
  const Buffer<char> bytes = read_bytes(job, job.path, kHeadBytes);
  const std::string_view head(bytes.data(), bytes.size());
  if (head.empty()) job.fail("is empty.");
  if (std::optional<RawLayer> mesh = is_netcdf(head) ? read_netcdf(job) : std::nullopt)
    return *std::move(mesh);
  if (is_plain_table(job.path, head)) return read_table(job);
  const std::string driver = identify_driver(job);
  if (is_table(job, head, driver)) return read_table(job);
  return read_dataset(job, driver);
}

bool is_ascii(std::string_view text) {
  return (std::accumulate(text.begin(), text.end(), char{0}, std::bit_or<char>()) & 0x80) == 0;
}

template <class Strings>
void check_utf8(const ReadJob& job, const Strings& texts, const std::string& column) {
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts[row];
    if (text.empty() || CPLIsUTF8(text.data(), static_cast<int>(text.size())) != 0) continue;
    job.fail(column + " holds text that is not UTF-8. Name the encoding, as in --oo ENCODING=CP1252.");
  }
}

void check_encoding(const ReadJob& job, const RawLayer& raw) {
  check_utf8(job, raw.track_names, "the track id");
  for (const Field& field : raw.layer.fields) {
    if (field.name.empty()) continue;
    check_utf8(job, std::span(&field.name, 1), "a column's name");
    if (!is_ascii(field.texts.joined())) check_utf8(job, field.texts, "column " + in_quotes(field.name));
  }
}

}  // namespace

bool is_plain_table(const std::string& path, std::string_view head) {
  const bool may_be_markup = head.substr(0, kHeadBytes).find_first_of("{<") != std::string_view::npos;
  return is_table_extension(extension_of(path)) && !may_be_markup;
}

RawLayer read_file(ReadJob job) {
  GdalSession session(job.options.allow_network);
  session.configure("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");  // Which would leave a file beside the input.
  MemoryFolder folder;
  if (is_remote(job.path)) {
    if (!job.options.allow_network) job.fail("is on the network. Give --allow-network to read it.");
    if (!job.path.starts_with("/vsi")) job.path = "/vsicurl/" + job.path;
  }
  if (names_grid(job.path) && !file_size(job.path)) return read_named_grid(job);
  if (is_stream(job.path)) job.path = hold_stream(job, folder);
  if (!file_size(job.path)) job.fail("no such file.");

  if (extension_of(job.path) == "gz") {
    const std::string name = "unpacked." + extension_of(without_extension(job.path));
    job.path = folder.add(name, read_bytes(job, "/vsigzip/" + job.path));
  }
  const std::string layer = job.options.layer;
  if (extension_of(job.path) == "zip") enter_archive(job);
  if (is_one_of(extension_of(job.path), {"dbf", "shx"}))
    job.path = find_sidecar(job.path, "shp").value_or(job.path);

  RawLayer raw = read_unpacked(job);
  check_encoding(job, raw);
  if (!layer.empty()) raw.has_named.try_emplace("--layer " + in_quotes(layer), job.options.layer.empty());
  return raw;
}

}  // namespace geoarc::io
