#include <cpl_string.h>
#include <cpl_vsi.h>

#include "read/formats.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kHeadBytes = 1024;

bool is_table_extension(const std::string& extension) {
  return is_one_of(extension, {"csv", "tsv", "psv", "txt", "dat", "xy", "xyz"});
}

bool is_dataset_extension(const std::string& extension) {
  return is_one_of(extension, {"shp", "gpkg", "fgb", "geojson", "json", "kml", "gpx", "gml", "gmt", "tab",
                               "mif", "gdb", "parquet"});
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

std::string hold_stream(const FileJob& job, MemoryFolder& folder) {
  Buffer<char> bytes = read_bytes(job, job.path == "-" ? "/dev/stdin" : job.path);
  if (bytes.size() == 0) job.fail("is empty.");
  const std::string name =
      std::string("stream") + extension_for({bytes.data(), std::min(bytes.size(), kHeadBytes)});
  return folder.add(name, std::move(bytes));
}

std::string stem_of(const std::string& path) { return without_extension(path.substr(path.rfind('/') + 1)); }

// Tables count only where there is nothing else: beside a shapefile, they are its notes.
std::vector<std::string> list_archive(const FileJob& job, const std::string& root) {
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

void enter_archive(FileJob& job) {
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

bool is_table(const FileJob& job, std::string_view head, const std::string& driver) {
  const std::string extension = extension_of(job.path);
  if (head.find("@VGMT") != std::string_view::npos) return false;
  if (extension == "gmt" || driver == "CSV") return true;
  if (!driver.empty() || is_dataset_extension(extension)) return false;
  return is_table_extension(extension) || head.find('\0') == std::string_view::npos;
}

Piece read_unpacked(const FileJob& job) {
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
  if (is_plain_table(job.path, head)) return read_table(job);
  const std::string driver = identify_driver(job);
  if (is_table(job, head, driver)) return read_table(job);
  return read_dataset(job, driver);
}

}  // namespace

bool is_plain_table(const std::string& path, std::string_view head) {
  const bool may_be_markup = head.substr(0, kHeadBytes).find_first_of("{<") != std::string_view::npos;
  return is_table_extension(extension_of(path)) && !may_be_markup;
}

Piece read_file(FileJob job) {
  GdalSession session(job.options.allow_network);
  session.configure("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");  // Which would leave a file beside the input.
  MemoryFolder folder;
  if (is_remote(job.path)) {
    if (!job.options.allow_network) job.fail("is on the network. Give --allow-network to read it.");
    if (!job.path.starts_with("/vsi")) job.path = "/vsicurl/" + job.path;
  }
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

  Piece piece = read_unpacked(job);
  if (!layer.empty()) piece.has_named.try_emplace("--layer " + in_quotes(layer), job.options.layer.empty());
  return piece;
}

}  // namespace geoarc::io
