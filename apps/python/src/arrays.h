// NumPy arrays as the engine's columns, and the engine's as NumPy arrays. Neither is copied.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <type_traits>
#include <utility>

#include "geoarc/column.h"
#include "geoarc/geometry.h"

namespace geoarc::python {

namespace nb = nanobind;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Coordinates = nb::ndarray<const double, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

// It keeps the array alive, and must not be changed.
template <class T, class Array>
Column<T> to_column(const Array& array) {
  return {std::shared_ptr<void>(std::make_shared<Array>(array),
                                const_cast<void*>(static_cast<const void*>(array.data()))),
          array.shape(0)};
}

// Takes over a Column or a vector. Enumerations become their codes, and LonLats rows of two.
template <class Container>
nb::object to_numpy(Container elements) {
  using T = std::remove_reference_t<decltype(*elements.data())>;
  auto* kept = new Container(std::move(elements));
  const nb::capsule owner(kept, [](void* address) noexcept { delete static_cast<Container*>(address); });
  if constexpr (std::is_same_v<T, LonLat>) {
    return nb::cast(nb::ndarray<nb::numpy, double>(kept->data(), {kept->size(), 2}, owner));
  } else {
    using Number =
        typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
    return nb::cast(nb::ndarray<nb::numpy, Number>(kept->data(), {kept->size()}, owner));
  }
}

// Whatever waits for an engine or starts threads goes through this, since those may want the GIL.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace geoarc::python
