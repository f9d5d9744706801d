#include "engine/src/arguments.h"

#include <algorithm>
#include <string>

#include "geoarc/error.h"

namespace geoarc {

void require_offsets(std::span<const std::int64_t> offsets, std::size_t total, const char* name) {
  if (offsets.empty() && total == 0) return;
  // No early exit, so that this is vectorised.
  unsigned decreases = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i) decreases |= offsets[i] < offsets[i - 1] ? 1U : 0U;
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != static_cast<std::int64_t>(total) ||
      decreases != 0) {
    throw UsageError(std::string(name) + " must start at 0, never decrease, and end at " +
                     std::to_string(total));
  }
}

void require_valid(const Lines& lines) {
  if (std::max({lines.vertices.size(), lines.part_count(), lines.feature_count()}) > kMaxVertices) {
    throw InputError("a layer may have at most " + std::to_string(kMaxVertices) +
                     " vertices, parts or features");
  }
  require_offsets(lines);
}

void require_offsets(const Lines& lines) {
  require_offsets(lines.part_offsets, lines.vertices.size(), "part_offsets");
  if (!lines.feature_offsets.empty())
    require_offsets(lines.feature_offsets, lines.part_count(), "feature_offsets");
}

void require_valid(const Points& points) {
  if (points.size() > kMaxVertices) {
    throw InputError("a layer may have at most " + std::to_string(kMaxVertices) + " points");
  }
}

void require_valid(const Sphere& sphere) {
  if (!(sphere.radius_m >= 1e-30 && sphere.radius_m <= 1e30)) {
    throw UsageError("the radius must be a positive number of metres, from 1e-30 to 1e30");
  }
}

}  // namespace geoarc
