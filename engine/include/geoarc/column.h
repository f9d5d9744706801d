// Arrays that the engine reads (View) and returns (Column).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace geoarc {

enum class Memory : std::uint8_t { kHost, kDevice };

// A std::span that knows which memory it points to. It converts from any contiguous host container.
template <class T>
struct View : std::span<T> {
  using std::span<T>::span;
  View() = default;
  View(std::span<T> elements, Memory where = Memory::kHost) : std::span<T>(elements), memory(where) {}

  Memory memory = Memory::kHost;
};

template <class T>
View<T> on_device(T* first, std::size_t count) {
  return {std::span<T>(first, count), Memory::kDevice};
}

// A host array from an engine's pool. Copies share the elements, which stay valid after the engine is gone.
template <class T>
class Column {
 public:
  Column() = default;
  Column(std::shared_ptr<void> block, std::size_t size) : block_(std::move(block)), size_(size) {}

  T* data() const { return static_cast<T*>(block_.get()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t row) const { return data()[row]; }
  const std::shared_ptr<void>& block() const { return block_; }

 private:
  std::shared_ptr<void> block_;
  std::size_t size_ = 0;
};

}  // namespace geoarc
