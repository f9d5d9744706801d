#include "io/src/write/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "io/src/write/target.h"

namespace geoarc::io {

Stream::Stream(const Output& output)
    : output_(output),
      descriptor_(output.is_standard_output() ? dup(STDOUT_FILENO)
                                              : open(output.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_to_write(output, errno);
}

Stream::Stream(const Output& output, const std::filesystem::path& file)
    : output_(output), descriptor_(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(output, errno);
}

Stream::~Stream() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void Stream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // A parent process may hand down a pipe that does not block.
      pollfd writable{.fd = descriptor_, .events = POLLOUT, .revents = 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail_to_write(output_, errno);
    }
  }
}

void Stream::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(output_, errno);
}

}  // namespace geoarc::io
