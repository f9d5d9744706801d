#include "engine/src/runtime/spill_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <tuple>

#include "geoarc/error.h"

namespace geoarc {
namespace {

bool is_in_memory(const char* folder) {
  struct statfs status {};
  return statfs(folder, &status) == 0 && (status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC);
}

std::string choose_folder() {
  constexpr const char* kOnDisk = "/var/tmp";
  const char* named = secure_getenv("TMPDIR");
  const char* folder = named != nullptr && *named != '\0' ? named : "/tmp";
  return is_in_memory(folder) && access(kOnDisk, W_OK) == 0 && !is_in_memory(kOnDisk) ? kOnDisk : folder;
}

int open_nameless(const std::string& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor >= 0 || errno != EOPNOTSUPP) return descriptor;
  // Network file systems need a name, if only for a moment.
  std::string path = folder + "/geoarc-XXXXXX";
  const int named = mkostemp(path.data(), O_CLOEXEC);
  if (named >= 0) unlink(path.c_str());
  return named;
}

}  // namespace

SpillFile::SpillFile() : folder_(choose_folder()), descriptor_(open_nameless(folder_)) {
  const int error = errno;
  if (descriptor_ < 0) fail("cannot be used", error);
}

SpillFile::~SpillFile() { close(descriptor_); }

void SpillFile::reserve(std::size_t bytes) const {
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
  if (error != 0) fail("has no room for " + std::to_string(bytes / 1'000'000 + 1) + " MB more", error);
}

void SpillFile::cut_to(std::size_t bytes) const {
  std::ignore = ftruncate(descriptor_, static_cast<off_t>(bytes));  // Failure only wastes room.
}

void SpillFile::fail(const std::string& problem, int error) const {
  throw Error("the job outgrew the memory cap, and the temporary folder " + folder_ + " " + problem + ": " +
              std::generic_category().message(error) + ". Name another in TMPDIR, or raise --memory.");
}

}  // namespace geoarc
