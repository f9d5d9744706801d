// The rows of intersect(), by the rules of docs/geometry.md, each number correctly rounded.
#pragma once

#include <cstdint>
#include <vector>

#include "geoarc/intersect.h"

namespace geoarc::oracle {

struct Position {
  LonLat at;
  bool is_stored = false;  // It is an input vertex that needs no conversion, so its bits must come back.
};

// A contact as one of its two lines passes through it.
struct Pass {
  std::int64_t feature = 0;
  VertexIndex vertex = 0;
  double fraction = 0;
  double dist_m = 0;
  double azimuth = 0;
  double arc_length_m = 0;  // On the Earth.
};

struct Contact {
  ContactKind kind = ContactKind::kTouch;
  Pass a, b;
  Position start;
  double angle = 0;
  int direction = 0;

  // For overlaps.
  Position end;
  double length_m = 0;
  VertexIndex a_last = 0;
  bool whole_ring = false;
  bool b_runs_back = false;
};

std::vector<Contact> contacts(const Lines& a, const Lines& b, const Sphere& sphere = {});
std::vector<Contact> contacts(const Lines& lines, const Sphere& sphere = {});

}  // namespace geoarc::oracle
