// Vectors of any arithmetic type: plain, SIMD or double-double.
#pragma once

#include "kernels/math/double_double.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
struct Vec3 {
  T x, y, z;
};

template <class T>
GEOARC_INLINE Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
GEOARC_INLINE Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
GEOARC_INLINE Vec3<T> operator*(const Vec3<T>& a, const std::type_identity_t<T>& factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}
template <class T>
GEOARC_INLINE Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
GEOARC_INLINE Vec3<T> min(const Vec3<T>& a, const Vec3<T>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
GEOARC_INLINE Vec3<T> max(const Vec3<T>& a, const Vec3<T>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

// For filters only, since mul_add's last bit depends on the back end.
template <class T>
GEOARC_INLINE T rough_dot(const Vec3<T>& a, const Vec3<T>& b) {
  return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

template <class T>
GEOARC_INLINE T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
GEOARC_INLINE T norm(const Vec3<T>& a) {
  return sqrt(dot(a, a));
}

template <class T>
GEOARC_INLINE T manhattan_norm(const Vec3<T>& a) {
  return abs(a.x) + abs(a.y) + abs(a.z);
}

template <class T>
GEOARC_INLINE Vec3<T> rounded(const Vec3<Dd<T>>& a) {
  return {rounded(a.x), rounded(a.y), rounded(a.z)};
}

template <class Mask, class T>
GEOARC_INLINE Vec3<T> select(const Mask& condition, const Vec3<T>& if_true, const Vec3<T>& if_false) {
  return {select(condition, if_true.x, if_false.x), select(condition, if_true.y, if_false.y),
          select(condition, if_true.z, if_false.z)};
}

template <class T>
GEOARC_INLINE auto lane(const Vec3<T>& a, int index) {
  return Vec3<decltype(lane(a.x, 0))>{lane(a.x, index), lane(a.y, index), lane(a.z, index)};
}

template <class To, class From>
GEOARC_INLINE auto convert(const Vec3<From>& a) {
  return Vec3<decltype(convert<To>(a.x))>{convert<To>(a.x), convert<To>(a.y), convert<To>(a.z)};
}

template <class T>
GEOARC_INLINE Vec3<Octet<T>> in_all_lanes(const Vec3<T>& a) {
  return {a.x, a.y, a.z};
}

template <class T>
GEOARC_INLINE void set_lane(Vec3<Octet<T>>& all, int index, const Vec3<T>& one) {
  all.x.set(index, one.x);
  all.y.set(index, one.y);
  all.z.set(index, one.z);
}

template <class T>
GEOARC_INLINE Vec3<Octet<T>> next_lanes(const Vec3<Octet<T>>& a) {
  return {next_lanes(a.x), next_lanes(a.y), next_lanes(a.z)};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
