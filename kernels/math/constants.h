// Written by write_constants.py.
#pragma once

#include <array>

#include "kernels/math/double_double.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// clang-format off
GEOARC_INLINE Dd<double> radians_per_degree() { return {0x1.1df46a2529d39p-6, 0x1.5c1d8becdd291p-62}; }
GEOARC_INLINE Dd<double> degrees_per_radian() { return {0x1.ca5dc1a63c1f8p+5, -0x1.1e7ab456405f9p-49}; }
GEOARC_INLINE Dd<double> inverse_factorial_3() { return {0x1.5555555555555p-3, 0x1.5555555555555p-57}; }
GEOARC_INLINE Dd<double> inverse_factorial_4() { return {0x1.5555555555555p-5, 0x1.5555555555555p-59}; }
GEOARC_INLINE Dd<double> inverse_factorial_5() { return {0x1.1111111111111p-7, 0x1.1111111111111p-63}; }
GEOARC_INLINE Dd<double> inverse_factorial_6() { return {0x1.6c16c16c16c17p-10, -0x1.f49f49f49f49fp-65}; }

// sin(pi x) / x from x^2, for |x| <= 1/2, to 1.6e-13.
template <class T>
GEOARC_INLINE T rough_sine_series(const T& square) {
  T sum = 0x1.d53abdeb199c1p-12;
  sum = mul_add(sum, square, T(-0x1.e29b82ab98ea9p-8));
  sum = mul_add(sum, square, T(0x1.50770f6a5a66bp-4));
  sum = mul_add(sum, square, T(-0x1.32d2c9b2d1df5p-1));
  sum = mul_add(sum, square, T(0x1.466bc66ed3d1cp+1));
  sum = mul_add(sum, square, T(-0x1.4abbce624ad99p+2));
  sum = mul_add(sum, square, T(0x1.921fb54442bb4p+1));
  return sum;
}

// cos(pi x) from x^2, for |x| <= 1/2, to 1.9e-15.
template <class T>
GEOARC_INLINE T rough_cosine_series(const T& square) {
  T sum = -0x1.a52d5b81f5ed5p-14;
  sum = mul_add(sum, square, T(0x1.f9612b4f21835p-10));
  sum = mul_add(sum, square, T(-0x1.a6d070b706549p-6));
  sum = mul_add(sum, square, T(0x1.e1f500e46da7bp-3));
  sum = mul_add(sum, square, T(-0x1.55d3c7d851320p+0));
  sum = mul_add(sum, square, T(0x1.03c1f0819eba5p+2));
  sum = mul_add(sum, square, T(-0x1.3bd3cc9be4180p+2));
  sum = mul_add(sum, square, T(0x1.fffffffffffefp-1));
  return sum;
}

// The sines of 0 to 90 whole degrees.
constexpr std::array<Dd<double>, 91> quadrant_sines() {
  return {{
      {0x0.0p+0, 0x0.0p+0},
      {0x1.1df0b2b89dd1ep-6, 0x1.5834d68148788p-60},
      {0x1.1de58c9f7dc27p-5, 0x1.6a29acafffa4cp-59},
      {0x1.acbc748efc90ep-5, -0x1.1aac9507cfe2ep-59},
      {0x1.1db8f6d6a5128p-4, -0x1.eab8ddc6fd5e1p-60},
      {0x1.64fd6b8c28103p-4, -0x1.c8b5c051cd2dcp-58},
      {0x1.ac2609b3c576cp-4, 0x1.46278894ee35fp-61},
      {0x1.f32d44c4f62d3p-4, 0x1.71db46a5c3e9ep-58},
      {0x1.1d06c968d9e19p-3, 0x1.ce41cc5da7ce2p-58},
      {0x1.4060b67a85375p-3, 0x1.dcc510fdcc9c4p-65},
      {0x1.63a1a7e0b738ap-3, -0x1.744603e3937c7p-57},
      {0x1.86c6ddd76624fp-3, 0x1.28f0bc3a8cf76p-57},
      {0x1.a9cd9ac4258f6p-3, -0x1.93e458481ed0ap-58},
      {0x1.ccb3236cdc675p-3, -0x1.8ca1c7b0f9233p-58},
      {0x1.ef74bf2e4b91dp-3, -0x1.143d8df6f6888p-57},
      {0x1.0907dc1930690p-2, 0x1.a5ec4dc53f528p-56},
      {0x1.1a40add328e29p-2, 0x1.9bc8cbb922504p-56},
      {0x1.2b637cf83d5c7p-2, 0x1.06ee1a1c0b777p-56},
      {0x1.3c6ef372fe950p-2, -0x1.f506319fcfd19p-56},
      {0x1.4d61bd000cddbp-2, 0x1.c12551f7dc083p-56},
      {0x1.5e3a8748a0bf5p-2, 0x1.7371a64afcbd6p-56},
      {0x1.6ef801fced33cp-2, 0x1.7a7c2ec0e8901p-58},
      {0x1.7f98deee59681p-2, 0x1.7ce7221fdb4d2p-56},
      {0x1.901bd2298ffabp-2, -0x1.2b17ccd9e8858p-56},
      {0x1.a07f921061ad1p-2, -0x1.300958f09a077p-61},
      {0x1.b0c2d77379853p-2, -0x1.784bf8168bfb9p-58},
      {0x1.c0e45dabe05c8p-2, 0x1.f64aed2c5990ep-57},
      {0x1.d0e2e2b44de01p-2, -0x1.dcad11f226a79p-57},
      {0x1.e0bd274245078p-2, 0x1.d97f1131c42afp-56},
      {0x1.f071eedefa0ecp-2, 0x1.e08e08d88a29ap-56},
      {0x1.0000000000000p-1, 0x0.0p+0},
      {0x1.07b3120fddf13p-1, 0x1.f7249b9bb949dp-55},
      {0x1.0f5193eacdd2ap-1, 0x1.eb124a84fa5e7p-55},
      {0x1.16daed770771dp-1, -0x1.2cef38bdd979fp-59},
      {0x1.1e4e88411fd12p-1, 0x1.4f3aba7a54adcp-55},
      {0x1.25abcf87c4978p-1, 0x1.b805821236b88p-55},
      {0x1.2cf2304755a5ep-1, -0x1.24bd9a522ca0dp-57},
      {0x1.342119455beb6p-1, 0x1.cf31de7818f57p-57},
      {0x1.3b37fb1bdc939p-1, -0x1.bbf07ed3a7b9ep-57},
      {0x1.4236484487abep-1, -0x1.c69dccc7e3747p-55},
      {0x1.491b7523c161dp-1, -0x1.518a0c6797c16p-55},
      {0x1.4fe6f81384fd4p-1, 0x1.4a12a7b6f1ebap-57},
      {0x1.5698496e20bd8p-1, -0x1.b5feef3e4cbc6p-56},
      {0x1.5d2ee398c9c2bp-1, 0x1.b9188095a7413p-56},
      {0x1.63aa430e07310p-1, 0x1.2c3d582a33eb5p-55},
      {0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55},
      {0x1.704d4e6a54d39p-1, -0x1.e43e27f2d691ap-55},
      {0x1.7673fe0c86982p-1, 0x1.b09ccd1e10433p-56},
      {0x1.7c7d7a833bec2p-1, -0x1.4fd665c1bfc2cp-57},
      {0x1.82694b4a11c37p-1, -0x1.290ea09aff038p-56},
      {0x1.8836fa2cf5039p-1, 0x1.913ad5051e83cp-56},
      {0x1.8de613515a328p-1, -0x1.926077627a614p-56},
      {0x1.9376253f463d1p-1, 0x1.eda014796a4e9p-55},
      {0x1.98e6c0ea27a14p-1, 0x1.3aa23c4fc810ap-56},
      {0x1.9e3779b97f4a8p-1, -0x1.f506319fcfd19p-56},
      {0x1.a367e59158747p-1, -0x1.476f2057c7a75p-57},
      {0x1.a8779cda8eea5p-1, -0x1.8e3108597e53dp-55},
      {0x1.ad663a8ae2fdcp-1, -0x1.7d089f38daab4p-56},
      {0x1.b2335c2cda945p-1, 0x1.f650e3542f522p-57},
      {0x1.b6dea1e76eadep-1, -0x1.a99ccc062eac6p-55},
      {0x1.bb67ae8584caap-1, 0x1.cec95d0b5c1e3p-55},
      {0x1.bfce277d339c7p-1, -0x1.dedb255224689p-55},
      {0x1.c411b4f6d2708p-1, -0x1.abc92c5ff4313p-55},
      {0x1.c83201d3d2c6dp-1, -0x1.502f18ecea53dp-55},
      {0x1.cc2ebbb5638cap-1, -0x1.9d86cf47b63ecp-55},
      {0x1.d0079302dd767p-1, 0x1.ea1affbfa8e0fp-56},
      {0x1.d3bc3aeff7f95p-1, 0x1.0a9585526bd01p-55},
      {0x1.d74c6982c666fp-1, -0x1.b4737903637a7p-55},
      {0x1.dab7d7997cb58p-1, -0x1.b12f63f5c16f5p-56},
      {0x1.ddfe40effb805p-1, 0x1.ba37ac9812146p-58},
      {0x1.e11f642522d1cp-1, -0x1.94741676559d4p-55},
      {0x1.e41b02bfeb4cbp-1, -0x1.4a4b213edc43fp-55},
      {0x1.e6f0e134454ffp-1, 0x1.798ddb868c354p-55},
      {0x1.e9a0c6e7bdb1fp-1, 0x1.a6ba2d98e8fd3p-55},
      {0x1.ec2a7e35e7b80p-1, -0x1.294d8b709433cp-55},
      {0x1.ee8dd4748bf15p-1, -0x1.d5ba34b10d383p-56},
      {0x1.f0ca99f79ba25p-1, -0x1.77907e4ebb232p-61},
      {0x1.f2e0a214e870fp-1, -0x1.3ff9654e4d475p-56},
      {0x1.f4cfc327a0080p-1, -0x1.d582906f0e46fp-55},
      {0x1.f697d6938b6c2p-1, -0x1.99d15a2cab020p-56},
      {0x1.f838b8c811c17p-1, 0x1.682ec6bde69d5p-55},
      {0x1.f9b24942fe45cp-1, -0x1.974e46efc6627p-55},
      {0x1.fb046a930947ap-1, -0x1.b0888ea4fc47fp-55},
      {0x1.fc2f025a23e8bp-1, 0x1.de40913111faap-55},
      {0x1.fd31f94f867c6p-1, 0x1.b2107407b26fbp-55},
      {0x1.fe0d3b41815a2p-1, -0x1.dc0ff3c26b1bep-57},
      {0x1.fec0b7170fff6p-1, 0x1.cccd75c56b11fp-55},
      {0x1.ff4c5ed12e61dp-1, 0x1.7605c7f798be8p-55},
      {0x1.ffb0278bf0567p-1, -0x1.282e2ce2238c1p-55},
      {0x1.ffec097f5af8ap-1, -0x1.18945ff801a15p-55},
      {0x1.0000000000000p+0, 0x0.0p+0},
  }};
}
// clang-format on

}  // namespace GEOARC_TARGET
}  // namespace geoarc
