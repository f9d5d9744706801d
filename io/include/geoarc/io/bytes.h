// Values as bytes, for another process of the same program on a machine of the same byte order.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "geoarc/error.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

template <class T>
requires std::is_trivially_copyable_v<T>
void put_value(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
std::string bytes_of(const T& value) {
  std::string bytes;
  put_value(bytes, value);
  return bytes;
}

// Text, or any other contiguous array of plain values.
template <class Array>
void put_array(std::string& bytes, const Array& values) {
  put_value(bytes, values.size());
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof *values.data());
}

inline void put_shape(std::string& bytes, const Shape& shape) {
  put_array(bytes, shape.vertices);
  put_array(bytes, shape.parts);
  put_array(bytes, shape.z);
  put_array(bytes, shape.m);
}

// Gives back what was put, in the same order.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  template <class T>
  T value() {
    T result{};
    take(sizeof result).copy(reinterpret_cast<char*>(&result), sizeof result);
    return result;
  }

  std::string_view text() { return take(value<std::size_t>()); }

  template <class T>
  std::vector<T> array() {
    const std::string_view bytes = take(value<std::size_t>() * sizeof(T));
    std::vector<T> values(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
  }

  Shape shape() { return {array<LonLat>(), array<Shape::Part>(), array<double>(), array<double>()}; }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw InputError("a message from another process is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace geoarc::io
