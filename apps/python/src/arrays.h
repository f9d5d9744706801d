// NumPy arrays as the engine's views, and the engine's results as NumPy arrays. Neither is copied.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/intersect.h"

namespace geoarc::python {

namespace nb = nanobind;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Coordinates = nb::ndarray<const double, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> view(const Vector<T>& array) {
  return {array.data(), array.size()};
}

inline View<const LonLat> view(const Coordinates& array) {
  return {reinterpret_cast<const LonLat*>(array.data()), array.shape(0)};
}

inline AngleUnit unit_of(bool radians) { return radians ? AngleUnit::kRadians : AngleUnit::kDegrees; }

// Keeps its arrays alive. Offsets that are empty mean what they do in Lines and Polygons.
struct Layer {
  Coordinates coordinates;
  Vector<std::int64_t> part_offsets, feature_offsets, polygon_offsets;
  bool radians = false;
  std::optional<Index> index{};

  Points points() const { return {view(coordinates), unit_of(radians)}; }
  Lines lines() const {
    return {view(coordinates), view(part_offsets), view(feature_offsets), unit_of(radians)};
  }
  Operand operand() const { return index ? Operand(*index) : Operand(lines()); }
  Polygons polygons() const { return {lines(), view(polygon_offsets)}; }
};

// Takes over a Column or a std::vector. Enumerations become their codes, and LonLats rows of two.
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

// A dict of arrays.
class Arrays {
 public:
  template <class Container>
  Arrays& add(const char* name, Container elements) {
    arrays_[name] = to_numpy(std::move(elements));
    return *this;
  }
  nb::dict dict() const { return arrays_; }

 private:
  nb::dict arrays_;
};

// Whatever waits for an engine goes through this, since the call that holds the engine may want the GIL.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

void bind_verbs(nb::module_& module);
void bind_layers(nb::module_& module);

}  // namespace geoarc::python
