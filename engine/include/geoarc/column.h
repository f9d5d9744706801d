// Arrays that the engine reads (View) and returns (Column).
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace geoarc {

enum class Memory : std::uint8_t { kHost, kDevice };

// Where a container's elements are: on the host, unless it is a View or a Column that says otherwise.
template <class Container>
Memory memory_of(const Container& elements) {
  if constexpr (requires { Memory{elements.memory}; }) {
    return elements.memory;
  } else if constexpr (requires { Memory{elements.memory()}; }) {
    return elements.memory();
  } else {
    return Memory::kHost;
  }
}

// A std::span that knows which memory it points to. It converts from any contiguous container.
template <class T>
struct View : std::span<T> {
  View() = default;
  View(T* start, std::size_t count) : std::span<T>(start, count) {}
  View(std::span<T> elements, Memory where) : std::span<T>(elements), memory(where) {}

  template <std::convertible_to<std::span<T>> Container>
  View(Container&& elements)  // NOLINT(bugprone-forwarding-reference-overload): it copies views rightly too.
      : std::span<T>(elements), memory(memory_of(elements)) {}

  // These hide std::span's, which would forget the memory.
  View subspan(std::size_t offset, std::size_t count = std::dynamic_extent) const {
    return {std::span<T>::subspan(offset, count), memory};
  }
  View first(std::size_t count) const { return subspan(0, count); }
  View last(std::size_t count) const { return subspan(this->size() - count); }

  Memory memory = Memory::kHost;
};

template <class T>
View<T> on_device(T* first, std::size_t count) {
  return {std::span<T>(first, count), Memory::kDevice};
}

// An array from an engine's pool. Copies share the elements, which stay valid after the engine is gone.
// Host code must not read those of a column on the device: see Engine::copy().
template <class T>
class Column {
 public:
  Column() = default;
  Column(std::shared_ptr<void> block, std::size_t size, Memory memory = Memory::kHost)
      : block_(std::move(block)), size_(size), memory_(memory) {}

  T* data() const { return static_cast<T*>(block_.get()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Memory memory() const { return memory_; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t row) const { return data()[row]; }
  const std::shared_ptr<void>& block() const { return block_; }

 private:
  std::shared_ptr<void> block_;
  std::size_t size_ = 0;
  Memory memory_ = Memory::kHost;
};

}  // namespace geoarc
