#include "io/src/write/staging.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <system_error>
#include <vector>

#include "io/src/write/stream.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNameInPrefix = 200;  // Leaves room in a name of 255 bytes.
constexpr std::string_view kRandomPart = "XXXXXX";

struct Unfinished {
  std::mutex mutex;  // Also held while files are moved into place.
  std::vector<fs::path> folders;
};

// Never destroyed, since a signal may come while the process exits.
Unfinished& unfinished() {
  static auto* const instance = new Unfinished;
  return *instance;
}

void remove_quietly(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
}

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// Without the target's extension, since GDAL would take a folder with ".xlsx" in its name for the archive.
std::string folder_prefix(const fs::path& target) {
  std::string name = cut_at_character(target.filename().string(), kMaxNameInPrefix);
  std::ranges::replace(name, '.', '-');
  return fmt::format(".geoarc-{}-", name);
}

void remove_leftovers(const fs::path& parent, const std::string& prefix) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.size() != prefix.size() + kRandomPart.size() || !name.starts_with(prefix)) continue;
    const int descriptor = open_folder(entry->path());
    if (descriptor < 0) continue;
    // An empty folder may be one that a live run is about to lock.
    if (!fs::is_empty(entry->path(), error) && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
      remove_quietly(entry->path());
    }
    close(descriptor);
  }
}

// So that a power cut cannot leave an empty file in place of the old one.
void flush_to_disk(const Output& output, const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(output, errno);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0 && error != EINVAL) fail_to_write(output, error);
}

// Lets one process at a time check a target and replace it. The lock is on a file of its own, since users
// lock the target or its folder themselves, as with flock(1).
class TargetLock {
 public:
  TargetLock(const Output& output, const fs::path& target)
      : path_(target.parent_path() / (folder_prefix(target) + "lock")) {
    for (;; close(descriptor_)) {
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
      if (descriptor_ < 0) fail_to_write(output, errno);
      // The last holder removes the file, and a lock on a removed file keeps nobody out.
      struct stat status {};
      const bool is_locked = flock(descriptor_, LOCK_EX) == 0;
      if (is_locked ? fstat(descriptor_, &status) == 0 && status.st_nlink > 0 : errno != EINTR) return;
    }
  }
  TargetLock(const TargetLock&) = delete;
  TargetLock& operator=(const TargetLock&) = delete;
  ~TargetLock() {
    unlink(path_.c_str());
    close(descriptor_);
  }

 private:
  fs::path path_;
  int descriptor_ = -1;
};

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

}  // namespace

Staging::Staging(const Output& output) : output_(output) {
  std::error_code error;
  // Without its extension, GDAL would make a folder of FlatGeobufs.
  const char* stream_name = lower_case(output.format) == "flatgeobuf" ? "geoarc.fgb" : "geoarc";
  target_ = writes_to_stream(output) ? fs::temp_directory_path(error) / stream_name : resolve_target(output);
  const fs::path parent = target_.parent_path();
  if (!fs::is_directory(parent, error)) fail_to_write(output, "there is no folder " + parent.string());
  const std::string prefix = folder_prefix(target_);
  remove_leftovers(parent, prefix);

  std::string name = (parent / prefix).string().append(kRandomPart);
  const std::scoped_lock lock(unfinished().mutex);
  if (mkdtemp(name.data()) == nullptr) fail_to_write(output, errno);
  folder_ = name;
  file_ = folder_ / target_.filename();
  lock_ = open_folder(folder_);
  flock(lock_, LOCK_EX | LOCK_NB);
  unfinished().folders.push_back(folder_);
}

Staging::~Staging() {
  const std::scoped_lock lock(unfinished().mutex);
  remove_quietly(folder_);
  close(lock_);
  std::erase(unfinished().folders, folder_);
}

Staging::Version Staging::target_version() const {
  struct stat status {};
  if (stat(target_.c_str(), &status) != 0) return {};
  return {status.st_ino, fs::last_write_time(target_)};
}

bool Staging::copy_database() try {
  if (writes_to_stream(output_)) return false;
  // Also if there is no file: one that appears meanwhile has layers that must not be lost.
  copied_version_ = target_version();
  if (!fs::exists(target_) || fs::is_empty(target_)) return false;
  refuse_existing(output_);
  return fs::copy_file(target_, file_);
} catch (const fs::filesystem_error& error) {
  fail_to_write(output_, error.code().value());
}

void Staging::commit() try {
  if (writes_to_stream(output_)) {
    send_to_stream();
  } else {
    move_into_place();
  }
} catch (const fs::filesystem_error& error) {
  fail_to_write(output_, error.code().value());
}

void Staging::move_into_place() {
  std::vector<fs::path> staged = files_in(folder_);
  // The file that users open goes last, so that it never stands beside another result's sidecars.
  std::partition(staged.begin(), staged.end(), [&](const fs::path& file) { return file != file_; });
  for (const fs::path& file : staged) {
    const fs::path old = target_.parent_path() / file.filename();
    if (!fs::exists(old)) continue;
    if (!output_.overwrite) fail_to_write(output_, old.filename().string() + " exists. Give --overwrite");
    fs::permissions(file, fs::status(old).permissions());
    flush_to_disk(output_, file);
  }

  const std::scoped_lock lock(unfinished().mutex);
  const TargetLock target_lock(output_, target_);
  refuse_existing(output_);
  if (copied_version_ && target_version() != *copied_version_) {
    fail_to_write(output_, "another program changed it meanwhile, and that change is kept. Run again");
  }
  for (const fs::path& old : existing_set(target_)) {
    if (staged.size() > 1 || old != target_) fs::remove(old);
  }
  for (const fs::path& file : staged) fs::rename(file, target_.parent_path() / file.filename());
}

void Staging::send_to_stream() const {
  if (!fs::is_regular_file(file_) || files_in(folder_).size() != 1) {
    fail_to_write(output_, "this format is made of several files. Name one with -o");
  }
  Stream stream(output_);
  std::ifstream source(file_, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20);
  while (source.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    stream.write({buffer.data(), static_cast<std::size_t>(source.gcount())});
  }
  if (!source.eof()) fail_to_write(output_, EIO);
  stream.close();
}

void abandon_outputs() {
  unfinished().mutex.lock();
  for (const fs::path& folder : unfinished().folders) {
    // A writer may add a file while the folder is being emptied.
    for (int attempt = 0; attempt < 3; ++attempt) remove_quietly(folder);
  }
}

}  // namespace geoarc::io
