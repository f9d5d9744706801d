#include "io/src/read/files.h"

#include <cpl_vsi.h>
#include <glob.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "io/src/gdal_session.h"

namespace geoarc::io {
namespace {

bool exists(const std::string& path) { return file_size(path).has_value(); }
bool exists_here(const std::string& path) { return !is_remote(path) && exists(path); }

std::vector<std::string> expand_glob(const std::string& pattern) {
  glob_t matches{};
  const Owner<glob_t*, globfree> owner(&matches);
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) != 0) return {};
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  std::ranges::sort(paths);  // By bytes, so that no locale changes the fids.
  return paths;
}

// A relative path is looked for in the working folder, and then beside the list.
std::vector<std::string> read_list(const std::string& list_path) {
  const Buffer<char> bytes = read_bytes({list_path, list_path, {}, 1, {}}, list_path);
  std::string_view text(bytes.data(), bytes.size());
  take_prefix(text, "\ufeff");
  const std::string folder = list_path.substr(0, list_path.rfind('/') + 1);
  std::vector<std::string> paths;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    const std::string path(trimmed(text.substr(0, end)));
    text.remove_prefix(end);
    if (path.empty() || path.starts_with('#')) continue;
    paths.push_back(!exists_here(path) && exists_here(folder + path) ? folder + path : path);
  }
  return paths;
}

std::vector<std::string> extensions_read_with(const std::string& path) {
  const std::string extension = extension_of(path);
  if (is_one_of(extension, {"shp", "dbf", "shx"}))
    return {"shp", "shx", "dbf", "prj", "cpg", "qpj", "qix", "sbn", "sbx"};
  if (extension == "tab") return {"dat", "map", "id", "ind"};
  if (extension == "mif") return {"mid"};
  if (extension == "gml") return {"xsd", "gfs"};
  return {"csvt"};
}

}  // namespace

FileList list_files(const std::string& name) {
  const bool is_listing = name.starts_with('@');
  const bool is_glob = name.find_first_of("*?[") != std::string::npos;
  if ((!is_listing && !is_glob) || is_remote(name) || exists(name)) return {{name}, false};
  FileList list{is_listing ? read_list(name.substr(1)) : expand_glob(name), true};
  if (list.paths.empty()) throw InputError(name + (is_listing ? ": lists no file." : ": matches no file."));
  return list;
}

std::vector<std::string> input_files(const std::string& name) {
  const GdalSession session;
  const FileList list = list_files(name);
  std::vector<std::string> files;
  if (list.is_list && name.starts_with('@')) files.push_back(name.substr(1));
  for (const std::string& path : list.paths) {
    if (path == "-" || !exists_here(path)) continue;
    files.push_back(path);
    for (const std::string& extension : extensions_read_with(path)) {
      const std::optional<std::string> sidecar = find_sidecar(path, extension);
      if (sidecar && *sidecar != path) files.push_back(*sidecar);
    }
    if (const std::optional<std::string> prj = find_table_prj(path)) files.push_back(*prj);
  }
  return files;
}

bool is_remote(const std::string& path) {
  if (path.find("://") != std::string::npos) return true;
  for (std::size_t at = path.find("/vsi"); at != std::string::npos; at = path.find("/vsi", at + 1)) {
    if (!is_in_local_file_system(std::string_view(path).substr(at))) return true;
  }
  return false;
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return path == "-" ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

std::optional<std::uint64_t> file_size(const std::string& path) {
  VSIStatBufL status{};
  if (VSIStatL(path.c_str(), &status) != 0) return std::nullopt;
  return status.st_size;
}

std::optional<std::string> find_sidecar(const std::string& path, const std::string& extension) {
  std::string upper = extension;
  for (char& letter : upper) letter = static_cast<char>(letter - 'a' + 'A');
  for (const std::string& spelling : {extension, upper}) {
    std::string sidecar = without_extension(path) + "." + spelling;
    if (exists(sidecar)) return sidecar;
  }
  return std::nullopt;
}

std::optional<std::string> find_table_prj(const std::string& path) {
  if (exists(path + ".prj")) return path + ".prj";
  return find_sidecar(path, "shp") ? std::nullopt : find_sidecar(path, "prj");
}

Buffer<char> read_bytes(const ReadJob& job, const std::string& path, std::size_t limit, std::size_t offset) {
  constexpr std::size_t kBlockBytes = std::size_t{1} << 20;
  GdalSession session(job.options.allow_network);
  errno = 0;
  const Owner<VSILFILE*, VSIFCloseL> file(VSIFOpenL(path.c_str(), "rb"));
  if (!file)
    job.fail("cannot be opened" + (errno != 0 ? ": " + std::generic_category().message(errno) : "") + ".");
  Buffer<char> bytes;
  // Only unpacking it would tell the size of a gzipped file.
  std::size_t size = path.starts_with("/vsigzip/") ? 0 : file_size(path).value_or(0);
  if (offset > 0) VSIFSeekL(file.get(), offset, SEEK_SET);
  size -= std::min(size, offset);
  bytes.reserve(std::min(limit, size + kBlockBytes));
  // Copying a large file, into memory that is new, takes as long as parsing it on many threads.
  if (const std::size_t known = std::min(limit, size);
      job.threads > 1 && known > 16 * kBlockBytes && !path.starts_with("/vsi")) {
    char* const start = bytes.extend(known);
    run_ranges(known, 8 * kBlockBytes, job.threads, [&](std::size_t begin, std::size_t end) {
      std::ifstream part(path, std::ios::binary);
      part.seekg(static_cast<std::streamoff>(offset + begin));
      if (!part.read(start + begin, static_cast<std::streamsize>(end - begin)))
        job.fail("cannot be read to its end.");
    });
    VSIFSeekL(file.get(), offset + known, SEEK_SET);
  }
  while (bytes.size() < limit) {
    const std::size_t asked = std::min(kBlockBytes, limit - bytes.size());
    const std::size_t got = VSIFReadL(bytes.extend(asked), 1, asked, file.get());
    bytes.truncate(bytes.size() - asked + got);
    if (got < asked) break;
  }
  session.check<InputError>(job.name + ": is cut short or damaged", bytes.size() >= std::min(limit, size));
  return bytes;
}

MemoryFolder::MemoryFolder() {
  static std::atomic<std::uint64_t> folders = 0;
  path_ = "/vsimem/geoarc-input-" + std::to_string(folders++);
}

MemoryFolder::~MemoryFolder() {
  if (!contents_.empty()) VSIRmdirRecursive(path_.c_str());
}

std::string MemoryFolder::add(const std::string& name, Buffer<char> bytes) {
  std::string path = path_ + "/" + name;
  const Buffer<char>& content = contents_.emplace_back(std::move(bytes));
  VSIFCloseL(
      VSIFileFromMemBuffer(path.c_str(), reinterpret_cast<GByte*>(content.data()), content.size(), FALSE));
  return path;
}

}  // namespace geoarc::io
