// Edges of polygons that follow a parallel, as chains of short arcs.
#pragma once

#include <span>

#include "engine/src/table/geometry/added_vertices.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// Appends the vertices that keep a level edge within `error_rad` of its parallel, over `step` of longitude.
// They are those of one lattice for each latitude, so that edges coincide whatever their ends.
void follow_parallel(const Layer& layer, std::size_t edge, double step, double half_turn, double error_rad,
                     BigVector<AddedVertex>& added);

// About how many that appends.
double count_on_parallel(double lat, double step, double half_turn, double error_rad);

// An arc meets its parallel only at its ends. So each vertex of any layer that lies on a followed parallel
// becomes a vertex of that edge too: then a point there is on the boundary, and neighbours share their
// border.

// Does that for a layer's own vertices, and sets its parallel_edges.
void add_own_to_parallels(Layer& layer, int threads);

// Then these two do it for another's. The first gives a few more than lie on the edges, and mostly none.
BigVector<LonLat> vertices_near_parallels(const Layer& layer, const Layer& other, int threads);
void add_to_parallels(BigVector<LonLat> vertices, Layer& layer);

}  // namespace geoarc::io
