// Arrays in the memory that a back end reads fastest: the GPU's for the GPU, else the host's.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "geoarc/column.h"

namespace geoarc::test {

std::shared_ptr<void> allocate_bytes(std::size_t bytes, Memory memory);
void copy_bytes(const void* from, std::size_t bytes, void* to, Memory memory);  // Either end is in `memory`.

template <class T>
class DeviceArray {
 public:
  DeviceArray(const std::vector<T>& values, bool on_gpu)
      : memory_(on_gpu ? Memory::kDevice : Memory::kHost),
        elements_(allocate_bytes(values.size() * sizeof(T), memory_), values.size()) {
    copy_bytes(values.data(), values.size() * sizeof(T), elements_.data(), memory_);
  }

  View<const T> input() const { return {std::span<const T>(elements_.data(), elements_.size()), memory_}; }
  View<T> output() const { return {std::span<T>(elements_.data(), elements_.size()), memory_}; }

  std::vector<T> download() const {
    std::vector<T> values(elements_.size());
    copy_bytes(elements_.data(), values.size() * sizeof(T), values.data(), memory_);
    return values;
  }

 private:
  Memory memory_;
  Column<T> elements_;
};

}  // namespace geoarc::test
