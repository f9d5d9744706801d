#include "io/src/write/target.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "io/src/write/staging.h"

namespace geoarc::io {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

bool is_present(const fs::path& file) {
  std::error_code error;
  return fs::exists(file, error);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

std::vector<std::string> sidecar_extensions(const std::string& extension) {
  if (extension == "shp") return {"shx", "dbf", "prj", "cpg", "qpj", "qix", "sbn", "sbx"};
  if (extension == "tab") return {"dat", "map", "id", "ind"};
  if (extension == "mif") return {"mid"};
  if (extension == "gml") return {"xsd", "gfs"};
  if (is_one_of(extension, {"csv", "tsv", "txt"})) return {extension + ".prj"};
  // Statistics and overviews of an old raster would be shown in place of the new one's.
  if (extension == "tif" || extension == "tiff") return {extension + ".aux.xml", extension + ".ovr"};
  return {};
}

// Replacing a SQLite file under its journal would corrupt it, and a copy would lack what the journal holds.
void refuse_open_database(const Output& output, const fs::path& database) {
  for (const char* suffix : {"-wal", "-journal"}) {
    if (!is_present(database.string() + suffix)) continue;
    fail_to_write(output, fmt::format("another program has it open ({}{} exists). Close it there first",
                                      database.filename().string(), suffix));
  }
}

void refuse_input(const Output& output, std::span<const std::string> input_paths) {
  for (const fs::path& replaced : existing_set(resolve_target(output))) {
    for (const std::string& input : input_paths) {
      if (same_file(input, replaced) || same_file(input, replaced.parent_path())) {
        fail_to_write(output, fmt::format("it would change the input {}. Choose another name", input));
      }
    }
  }
}

}  // namespace

std::string target_name(const Output& output) {
  return output.is_standard_output() ? "standard output" : output.path;
}

void fail_to_write(const Output& output, std::string_view cause) {
  throw OutputError(fmt::format("cannot write {}: {}", target_name(output), cause));
}

void fail_to_write(const Output& output, int error_number) {
  if (error_number == EPIPE) throw OutputClosed(target_name(output) + " was closed by its reader");
  fail_to_write(output, std::generic_category().message(error_number));
}

bool writes_to_stream(const Output& output) {
  std::error_code error;
  return output.is_standard_output() || output.path == "/dev/stdout" || output.path.starts_with("/dev/fd/") ||
         fs::is_other(output.path, error);
}

fs::path resolve_target(const Output& output) {
  std::error_code error;
  fs::path file = fs::absolute(output.path, error);
  for (int links = 0; fs::is_symlink(file, error); ++links) {
    if (links == kMaxLinks) fail_to_write(output, ELOOP);
    file = file.parent_path() / fs::read_symlink(file, error);
  }
  return file;
}

std::vector<fs::path> existing_set(const fs::path& file) {
  std::vector<fs::path> set;
  if (is_present(file)) set.push_back(file);
  for (std::string extension : sidecar_extensions(extension_of(file.native()))) {
    const fs::path lower = fs::path(file).replace_extension(extension);
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::toupper(c); });
    const fs::path upper = fs::path(file).replace_extension(extension);
    if (is_present(lower)) set.push_back(lower);
    if (is_present(upper) && !same_file(lower, upper)) set.push_back(upper);
  }
  return set;
}

void refuse_existing(const Output& output) {
  const fs::path target = resolve_target(output);
  std::error_code error;
  if (fs::is_directory(target, error)) fail_to_write(output, "it is a folder. Name a file");
  refuse_open_database(output, target);
  const std::vector<fs::path> set = existing_set(target);
  if (set.empty() || output.overwrite) return;
  const std::string what = set.front() == target ? "it" : set.front().filename().string();
  const bool has_layers =
      extension_of(target.native()) == "gpkg" || extension_of(target.native()) == "sqlite";
  fail_to_write(output, fmt::format("{} exists. Give --overwrite to {}", what,
                                    has_layers ? "add or replace a layer in it" : "replace it"));
}

void check_target(const Output& output, std::span<const std::string> input_paths) {
  if (writes_to_stream(output)) return;
  refuse_input(output, input_paths);
  refuse_existing(output);
  // Renaming would get round a file's protection, which its owner meant.
  const fs::path target = resolve_target(output);
  if (is_present(target) && access(target.c_str(), W_OK) != 0) fail_to_write(output, errno);
  const Staging trial(output);
}

}  // namespace geoarc::io
