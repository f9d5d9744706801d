// Values as bytes, for another process of the same program on a machine of the same byte order.
// A structure that is not plain lists what it sends in members(): a function of its own, or one found by
// argument.
#pragma once

#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "engine/src/table/buffer.h"
#include "geoarc/error.h"

namespace geoarc::io {

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw InputError("a message from another process is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  // The next value that was packed. A std::string_view points into the bytes.
  template <class T>
  T next();

 private:
  std::string_view rest_;
};

template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::ranges::range<T> && !requires(T value) {
  value.members();
}
&&!requires { std::tuple_size<T>::value; }
&&!requires { std::variant_size<T>::value; };

template <class T>
concept ArrayOfPlain = std::ranges::contiguous_range<T> && Plain<std::ranges::range_value_t<T>>;

// References to a structure's members, or the elements of a tuple or pair.
template <class T>
decltype(auto) members_of(T& value) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return (value);
  } else if constexpr (requires { value.members(); }) {
    return value.members();
  } else {
    return members(value);
  }
}

// `bytes` is a std::string, or has its append().
template <class Bytes, class T>
void pack(Bytes& bytes, const T& constant) {
  T& value = const_cast<T&>(constant);  // So that one members() serves both ways. Nothing is changed.
  if constexpr (requires { value.to_bytes(); }) {
    pack(bytes, value.to_bytes());
  } else if constexpr (Plain<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), std::is_empty_v<T> ? 0 : sizeof value);
  } else if constexpr (ArrayOfPlain<T>) {
    pack(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof *value.data());
  } else if constexpr (std::ranges::range<T>) {
    pack(bytes, value.size());
    for (const auto& element : value) pack(bytes, element);
  } else if constexpr (requires { value.has_value(); }) {
    pack(bytes, value.has_value());
    if (value) pack(bytes, *value);
  } else if constexpr (requires { value.index(); }) {
    pack(bytes, static_cast<std::uint8_t>(value.index()));
    std::visit([&](const auto& held) { pack(bytes, held); }, value);
  } else {
    std::apply([&](const auto&... member) { (pack(bytes, member), ...); }, members_of(value));
  }
}

template <class T>
void unpack(ByteReader& bytes, T& value) {
  if constexpr (Plain<T>) {
    if constexpr (!std::is_empty_v<T>)
      std::memcpy(static_cast<void*>(&value), bytes.take(sizeof value).data(), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    value = bytes.take(bytes.next<std::size_t>());
  } else if constexpr (ArrayOfPlain<T>) {
    const auto count = bytes.next<std::size_t>();
    const std::string_view elements = bytes.take(count * sizeof *value.data());
    if constexpr (requires { value.resize(count); }) {
      value.resize(count);
    } else {
      value = make_column<std::ranges::range_value_t<T>>(count);
    }
    elements.copy(reinterpret_cast<char*>(value.data()), elements.size());
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto count = bytes.next<std::size_t>(); count > 0; --count)
      unpack(bytes, value[bytes.next<typename T::key_type>()]);
  } else if constexpr (std::ranges::range<T>) {
    value.resize(bytes.next<std::size_t>());
    for (auto& element : value) unpack(bytes, element);
  } else if constexpr (requires { value.has_value(); }) {
    if (bytes.next<bool>()) unpack(bytes, value.emplace());
  } else if constexpr (requires { value.index(); }) {
    [&, index = bytes.next<std::uint8_t>()]<class... Held>(std::variant<Held...>& variant) {
      std::uint8_t place = 0;
      ((place++ == index ? unpack(bytes, variant.template emplace<Held>()) : void()), ...);
    }(value);
  } else {
    std::apply([&](auto&... member) { (unpack(bytes, member), ...); }, members_of(value));
  }
}

template <class T>
T ByteReader::next() {
  T value{};
  unpack(*this, value);
  return value;
}

// It counts the bytes first, since a string that grows would copy large columns several times.
template <class T>
std::string to_bytes(const T& value) {
  struct {
    std::size_t count = 0;
    void append(const char* /*first*/, std::size_t more) { count += more; }
  } counter;
  pack(counter, value);
  std::string bytes;
  bytes.reserve(counter.count);
  pack(bytes, value);
  return bytes;
}

template <class T>
T from_bytes(std::string_view bytes) {
  return ByteReader(bytes).next<T>();
}

// Adds a packed total to this one: by its merge() of what its to_bytes() gave, by +=, or else element by
// element.
template <class T>
void add_from(ByteReader& bytes, T& total) {
  if constexpr (requires { total.to_bytes(); }) {
    total.merge(bytes.next<std::string_view>());
  } else if constexpr (requires { total += total; }) {
    total += bytes.next<T>();
  } else if constexpr (std::ranges::range<T>) {
    const auto count = bytes.next<std::size_t>();
    total.resize(std::max(total.size(), count));
    for (std::size_t index = 0; index < count; ++index) add_from(bytes, total[index]);
  } else {
    std::apply([&](auto&... member) { (add_from(bytes, member), ...); }, members_of(total));
  }
}

}  // namespace geoarc::io
