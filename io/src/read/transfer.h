// Structures as bytes. A structure that is not plain lists what it sends in a function members().
#pragma once

#include <string>
#include <tuple>
#include <type_traits>

#include "geoarc/io/bytes.h"
#include "read/piece.h"

namespace geoarc::io {

inline auto members(Refusal& refusal) { return std::tie(refusal.fid, refusal.reason); }

template <class T>
void pack(std::string& bytes, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    put_array(bytes, bytes_of(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    put_array(bytes, value);
  } else if constexpr (requires { value.has_value(); }) {
    put_value(bytes, std::size_t{value.has_value()});
    if (value) pack(bytes, *value);
  } else if constexpr (requires { value.size(); }) {
    put_value(bytes, value.size());
    for (auto& element : value) pack(bytes, element);
  } else {
    std::apply([&](auto&... member) { (pack(bytes, member), ...); }, members(value));
  }
}

template <class T>
void unpack(ByteReader& bytes, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.text().copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = bytes.text();
  } else if constexpr (requires { value.has_value(); }) {
    if (bytes.value<std::size_t>() != 0) unpack(bytes, value.emplace());
  } else if constexpr (requires { value.size(); }) {
    value.resize(bytes.value<std::size_t>());
    for (auto& element : value) unpack(bytes, element);
  } else {
    std::apply([&](auto&... member) { (unpack(bytes, member), ...); }, members(value));
  }
}

}  // namespace geoarc::io
