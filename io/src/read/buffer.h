// Big arrays that are never zero-filled, on huge pages where the system has them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "geoarc/column.h"

namespace geoarc::io {

// As realloc(), which moves a big block by remapping its pages. Throws std::bad_alloc.
void* resize_block(void* block, std::size_t bytes);

// A growing array of plain values that ends as a Column, without a copy.
template <class T>
class Buffer {
 public:
  T* data() const { return elements_.get(); }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    void* block = resize_block(data(), capacity * sizeof(T));
    std::ignore = elements_.release();
    elements_.reset(static_cast<T*>(block));
    capacity_ = capacity;
  }

  void make_room(std::size_t count) {
    if (size_ + count > capacity_) reserve(std::max(size_ + count, 2 * capacity_));
  }

  // Adds `count` elements without a value, and returns the first.
  T* extend(std::size_t count) {
    make_room(count);
    return data() + std::exchange(size_, size_ + count);
  }

  void push_back(const T& value) { *extend(1) = value; }
  void append(std::size_t count, const T& value) { std::fill_n(extend(count), count, value); }
  void append(std::span<const T> values) { std::ranges::copy(values, extend(values.size())); }
  void truncate(std::size_t size) { size_ = size; }

  Column<T> release() {
    capacity_ = 0;
    return {std::shared_ptr<void>(std::move(elements_)), std::exchange(size_, 0)};
  }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<T, Free> elements_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <class T>
Column<T> make_column(std::size_t count) {
  Buffer<T> buffer;
  buffer.extend(count);
  return buffer.release();
}

template <class T>
Column<T> make_column(std::size_t count, const T& value) {
  Buffer<T> buffer;
  buffer.append(count, value);
  return buffer.release();
}

template <class T>
Column<T> to_column(std::span<const T> values) {
  Buffer<T> buffer;
  buffer.append(values);
  return buffer.release();
}

// The elements of `column` at `indices`.
template <class T, class Indices>
Column<T> gather(const Column<T>& column, const Indices& indices) {
  Column<T> gathered = make_column<T>(indices.size());
  for (std::size_t index = 0; index < indices.size(); ++index) gathered[index] = column[indices[index]];
  return gathered;
}

}  // namespace geoarc::io
