// The structures of Arrow's C data and stream interfaces. Their layout is fixed by Arrow's specification.
#pragma once

#include <cstdint>
#include <memory>

namespace geoarc::io {

struct ArrowSchema {
  const char* format{};
  const char* name{};
  const char* metadata{};
  std::int64_t flags{}, n_children{};
  ArrowSchema** children{};
  ArrowSchema* dictionary{};
  void (*release)(ArrowSchema*){};
  void* private_data{};
};

struct ArrowArray {
  std::int64_t length{}, null_count{}, offset{}, n_buffers{}, n_children{};
  const void** buffers{};
  ArrowArray** children{};
  ArrowArray* dictionary{};
  void (*release)(ArrowArray*){};
  void* private_data{};

  // Element `index` of a buffer whose elements are the array's own, or its offsets.
  template <class T>
  const T& at(int buffer, std::int64_t index) const {
    return static_cast<const T*>(buffers[buffer])[offset + index];
  }
  bool bit(int buffer, std::int64_t index) const {
    return (static_cast<const std::uint8_t*>(buffers[buffer])[(offset + index) / 8] >> (offset + index) % 8 &
            1) != 0;
  }
  bool is_null(std::int64_t index) const {
    return n_buffers == 0 || (null_count != 0 && buffers[0] != nullptr && !bit(0, index));
  }
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data{};
};

// An empty one of the three, which is released with its last owner if it was filled.
template <class Structure>
std::shared_ptr<Structure> make_arrow() {
  return {new Structure{}, [](Structure* filled) {
            if (filled->release != nullptr) filled->release(filled);
            delete filled;
          }};
}

}  // namespace geoarc::io
