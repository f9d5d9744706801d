#include "io/src/write/watched_files.h"

#include <cpl_vsi.h>

#include <cerrno>
#include <map>
#include <mutex>

#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr const char* kPrefix = "/vsigeoarc/";

struct Failures {
  std::mutex mutex;
  std::map<std::string, int> first_error_by_folder;
};

Failures& failures() {
  static Failures instance;
  return instance;
}

struct File {
  VSILFILE* handle;
  std::string path;
};

VSILFILE* handle_of(void* file) { return static_cast<File*>(file)->handle; }

// GDAL takes the prefix off a name before it calls back, and with it the root's slash.
std::string real_path(const char* name) { return std::string("/") + name; }

void note_failure(const void* file) {
  const int error = errno != 0 ? errno : EIO;
  const std::scoped_lock lock(failures().mutex);
  for (auto& [folder, first_error] : failures().first_error_by_folder) {
    if (first_error == 0 && static_cast<const File*>(file)->path.starts_with(folder)) first_error = error;
  }
}

int noted(const void* file, int status) {
  if (status != 0) note_failure(file);
  return status;
}

void set_folder_callbacks(VSIFilesystemPluginCallbacksStruct& calls) {
  calls.stat = [](void*, const char* name, VSIStatBufL* status, int flags) {
    return VSIStatExL(real_path(name).c_str(), status, flags);
  };
  calls.unlink = [](void*, const char* name) { return VSIUnlink(real_path(name).c_str()); };
  calls.rename = [](void*, const char* from, const char* to) {
    return VSIRename(real_path(from).c_str(), real_path(to).c_str());
  };
  calls.mkdir = [](void*, const char* name, long mode) { return VSIMkdir(real_path(name).c_str(), mode); };
  calls.rmdir = [](void*, const char* name) { return VSIRmdir(real_path(name).c_str()); };
  calls.read_dir = [](void*, const char* name, int most) {
    return VSIReadDirEx(real_path(name).c_str(), most);
  };
  calls.open = [](void*, const char* name, const char* access) -> void* {
    VSILFILE* handle = VSIFOpenL(real_path(name).c_str(), access);
    return handle == nullptr ? nullptr : new File{.handle = handle, .path = real_path(name)};
  };
}

void set_file_callbacks(VSIFilesystemPluginCallbacksStruct& calls) {
  calls.tell = [](void* file) { return VSIFTellL(handle_of(file)); };
  calls.eof = [](void* file) { return VSIFEofL(handle_of(file)); };
  calls.read = [](void* file, void* bytes, std::size_t size, std::size_t count) {
    return VSIFReadL(bytes, size, count, handle_of(file));
  };
  calls.write = [](void* file, const void* bytes, std::size_t size, std::size_t count) {
    const std::size_t written = VSIFWriteL(bytes, size, count, handle_of(file));
    if (written != count && size != 0) note_failure(file);
    return written;
  };
  // Seeking and closing write what is buffered.
  calls.seek = [](void* file, vsi_l_offset offset, int whence) {
    return noted(file, VSIFSeekL(handle_of(file), offset, whence));
  };
  calls.flush = [](void* file) { return noted(file, VSIFFlushL(handle_of(file))); };
  calls.truncate = [](void* file, vsi_l_offset size) {
    return noted(file, VSIFTruncateL(handle_of(file), size));
  };
  calls.close = [](void* file) {
    const int status = noted(file, VSIFCloseL(handle_of(file)));
    delete static_cast<File*>(file);
    return status;
  };
}

}  // namespace

void install_file_watch() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    VSIFilesystemPluginCallbacksStruct* calls = VSIAllocFilesystemPluginCallbacksStruct();
    set_folder_callbacks(*calls);
    set_file_callbacks(*calls);
    VSIInstallPluginHandler(kPrefix, calls);
    VSIFreeFilesystemPluginCallbacksStruct(calls);
  });
}

WatchedFiles::WatchedFiles(const std::filesystem::path& folder) : folder_(folder.string()) {
  install_file_watch();
  const std::scoped_lock lock(failures().mutex);
  failures().first_error_by_folder[folder_] = 0;
}

WatchedFiles::~WatchedFiles() {
  const std::scoped_lock lock(failures().mutex);
  failures().first_error_by_folder.erase(folder_);
}

std::string WatchedFiles::gdal_path(const std::filesystem::path& file) {
  return kPrefix + file.relative_path().string();
}

void WatchedFiles::check(const Output& output) const {
  const std::scoped_lock lock(failures().mutex);
  if (const int error = failures().first_error_by_folder.at(folder_)) fail_to_write(output, error);
}

}  // namespace geoarc::io
