// Big arrays that are never zero-filled, and that spill past the memory cap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "geoarc/column.h"
#include "geoarc/memory.h"

namespace geoarc::io {

// A growing array of plain values that ends as a Column, without a copy.
template <class T>
class Buffer {
 public:
  T* data() const { return elements_.get(); }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

  void reserve(std::size_t capacity) {
    if (capacity > this->capacity()) set_capacity(capacity);
  }

  void make_room(std::size_t count) {
    if (size_ + count > capacity()) set_capacity(std::max(size_ + count, 2 * capacity()));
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
    set_capacity(size_);
    return {std::shared_ptr<void>(std::exchange(elements_, {})), std::exchange(size_, 0)};
  }

 private:
  struct Free {
    void operator()(void* block) const { free_block(block, capacity * sizeof(T)); }
    std::size_t capacity;
  };

  std::size_t capacity() const { return elements_.get_deleter().capacity; }

  void set_capacity(std::size_t count) {
    void* block = resize_block(data(), capacity() * sizeof(T), count * sizeof(T));
    std::ignore = elements_.release();
    elements_ = {static_cast<T*>(block), Free{count}};
  }

  std::unique_ptr<T, Free> elements_;
  std::size_t size_ = 0;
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

// The elements of `column` at `indices`. Where they are spilled, both are taken a window at a time.
template <class T, class Indices>
Column<T> gather(const Column<T>& column, const Indices& indices) {
  const std::size_t count = indices.size();
  Column<T> gathered = make_column<T>(count);
  const std::size_t window = window_size(std::max(count, column.size()), sizeof(T));
  for (std::size_t begin = 0; begin < count; begin += window) {
    const std::size_t end = std::min(count, begin + window);
    for (std::size_t first = 0; first < column.size(); first += window) {
      for (std::size_t index = begin; index < end; ++index) {
        if (indices[index] - first < window) gathered[index] = column[indices[index]];
      }
    }
  }
  return gathered;
}

}  // namespace geoarc::io
