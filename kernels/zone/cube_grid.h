// A grid on the faces of a cube, where arcs are straight and cells convex. Each cell has one corner of its
// own, and a closed path joins those corners in the cells' order. The path's step from a cell's corner to the
// next cell's runs along that cell's side, so it crosses only edges that touch the cell.
#pragma once

#include <cstdint>

#include "kernels/sphere/rough.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr int kFaces = 6;

// The cube stands askew, so that its grid avoids the poles, the equator and round meridians, where data has
// its vertices. Meeting those would call for exact arithmetic.
struct CubeAxes {
  Vec3<double> x{0.2857393168977651, 0.5123665351183329, 0.8098355243317206};
  Vec3<double> y{-0.9582544428320203, 0.16164705075176933, 0.23583607394957515};
  Vec3<double> z = cross(x, y);
};

// In a face's own coordinates, z points at the face, and x / z and y / z run from -1 to 1 across it.
template <class T>
GEOARC_INLINE Vec3<T> on_first_face(const Vec3<T>& point) {
  const CubeAxes axes;
  const auto along = [&](const Vec3<double>& axis) { return rough_dot(point, {axis.x, axis.y, axis.z}); };
  return {along(axes.x), along(axes.y), along(axes.z)};
}

// One face's corner (1, -1) is the next one's (-1, -1). Six turns lead back to the start.
template <class T>
GEOARC_INLINE Vec3<T> on_next_face(const Vec3<T>& point) {
  return {point.y, -point.z, point.x};
}

// The unit vector of a place on a face. Every call gives the same doubles, which count as exact.
GEOARC_INLINE Vec3<double> cube_point(std::uint32_t face, double u, double v) {
  Vec3<double> point{u, v, 1};
  for (std::uint32_t next = face; next < kFaces; ++next) point = on_next_face(point);
  const CubeAxes axes;
  point = axes.x * point.x + axes.y * point.y + axes.z * point.z;
  return point * (1 / norm(point));
}

template <class T>
struct FacePoint {
  T face, u, v;
};

template <class T>
GEOARC_INLINE FacePoint<T> face_point(const Vec3<T>& point) {
  Vec3<T> turned = on_first_face(point);
  Vec3<T> best = turned;
  T face = 0.0;
  for (int next = 1; next < kFaces; ++next) {
    turned = on_next_face(turned);
    const MaskOf<T> is_nearer = turned.z > best.z;
    best = select(is_nearer, turned, best);
    face = select(is_nearer, T(static_cast<double>(next)), face);
  }
  const T scale = 1.0 / best.z;
  return {face, best.x * scale, best.y * scale};
}

// A piece of an arc's chord, in a face's coordinates. Clipping errs on the long side, to allow for rounding.
struct Chord {
  // Over twice what rough vectors and face_point() can move a chord and a point against each other.
  static constexpr double kSlack = 16 * kRoughError;

  Vec3<double> start, end;

  // Cuts it down to where x / z, or y / z, is from low to high. False if nothing is left.
  GEOARC_INLINE bool keep_x(double low, double high) { return keep({1, 0, -low}) && keep({-1, 0, high}); }
  GEOARC_INLINE bool keep_y(double low, double high) { return keep({0, 1, -low}) && keep({0, -1, high}); }

  // Bounds on x / z or y / z, for a chord on the face. Near the cube's centre, they span the whole face.
  GEOARC_INLINE void span(double Vec3<double>::*across, double& low, double& high) const {
    const double start_scale = 1 / max(start.z, kSlack);
    const double end_scale = 1 / max(end.z, kSlack);
    const double margin = 4 * kSlack * max(start_scale, end_scale);
    low = min(start.*across * start_scale, end.*across * end_scale) - margin;
    high = max(start.*across * start_scale, end.*across * end_scale) + margin;
  }

 private:
  GEOARC_INLINE bool keep(const Vec3<double>& inward) {
    const double of_start = dot(start, inward) + kSlack;
    const double of_end = dot(end, inward) + kSlack;
    if ((of_start < 0) == (of_end < 0)) return of_start >= 0;
    (of_start < 0 ? start : end) = start + (end - start) * (of_start / (of_start - of_end));
    return true;
  }
};

struct CubeGrid {
  const double* cuts;  // For each face, side + 1 values of u and then of v, rising from -1 to 1.
  std::uint32_t side;  // A power of two, and even, so that the path leaves a face at (1, -1).

  GEOARC_INLINE std::uint32_t cell_count() const { return kFaces * side * side; }

  // The bisections go side by side, since each waits on its own loads.
  GEOARC_INLINE void find_cells(const FacePoint<Lanes>& points, std::uint32_t* cells) const {
    const double* lines[kLanes];
    std::uint32_t column[kLanes] = {};
    std::uint32_t row[kLanes] = {};
    for (int i = 0; i < kLanes; ++i) {
      cells[i] = static_cast<std::uint32_t>(lane(points.face, i));
      lines[i] = u_cuts(cells[i]);
    }
    for (std::uint32_t half = side / 2; half > 0; half /= 2) {
      GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) {
        column[i] += half * (lines[i][column[i] + half] <= lane(points.u, i));
        row[i] += half * (lines[i][side + 1 + row[i] + half] <= lane(points.v, i));
      }
    }
    for (int i = 0; i < kLanes; ++i) cells[i] = cell_at(cells[i], column[i], row[i]);
  }

  // The cell's own corner, where the path enters it. That of cell_count() is cell 0's again.
  GEOARC_INLINE Vec3<double> corner(std::uint32_t cell) const {
    const std::uint32_t face = cell / side / side % kFaces;
    const std::uint32_t column = cell / side % side;
    const std::uint32_t step = cell % side;
    return cube_point(face, u_cuts(face)[column], v_cuts(face)[column % 2 == 0 ? step : side - step]);
  }

  // Calls visit(first cell, count) for all cells that the arc between two rough vectors may touch, each once.
  template <class Visit>
  GEOARC_INLINE void cover(const Vec3<double>& start, const Vec3<double>& end, const Visit& visit) const {
    Chord whole{on_first_face(start), on_first_face(end)};
    for (std::uint32_t face = 0; face < kFaces; ++face) {
      Chord chord = whole;
      const bool is_ahead = max(chord.start.z, chord.end.z) >= -Chord::kSlack;
      if (is_ahead && chord.keep_x(-1, 1) && chord.keep_y(-1, 1)) cover_face(face, chord, visit);
      whole = {on_next_face(whole.start), on_next_face(whole.end)};
    }
  }

 private:
  GEOARC_INLINE const double* u_cuts(std::size_t face) const { return cuts + 2 * face * (side + 1); }
  GEOARC_INLINE const double* v_cuts(std::size_t face) const { return u_cuts(face) + side + 1; }

  // The path goes up one column and down the next.
  GEOARC_INLINE std::uint32_t cell_at(std::uint32_t face, std::uint32_t column, std::uint32_t row) const {
    return (face * side + column) * side + (row ^ column % 2 * (side - 1));
  }

  struct Strips {
    std::uint32_t first, last;
  };

  GEOARC_INLINE Strips strips_of(const Chord& chord, double Vec3<double>::*across,
                                 const double* lines) const {
    double low = 0;
    double high = 0;
    chord.span(across, low, high);
    std::uint32_t first = 0;
    for (std::uint32_t half = side / 2; half > 0; half /= 2) first += half * (lines[first + half] <= low);
    std::uint32_t last = first;
    while (last + 1 < side && lines[last + 1] <= high) ++last;
    return {first, last};
  }

  template <class Visit>
  GEOARC_INLINE void cover_face(std::uint32_t face, const Chord& chord, const Visit& visit) const {
    const Strips columns = strips_of(chord, &Vec3<double>::x, u_cuts(face));
    for (std::uint32_t column = columns.first; column <= columns.last; ++column) {
      Chord piece = chord;
      if (!piece.keep_x(u_cuts(face)[column], u_cuts(face)[column + 1])) continue;
      const Strips rows = strips_of(piece, &Vec3<double>::y, v_cuts(face));
      visit(min(cell_at(face, column, rows.first), cell_at(face, column, rows.last)),
            rows.last - rows.first + 1);
    }
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
