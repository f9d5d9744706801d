// A caller's own kernel, which uses geoarc/device.cuh.
#pragma once

#include "geoarc/arc.h"

namespace geoarc::test {

struct ArcQuestion {
  Segment a, b;
};

// About arc a, the start of b, and b.
struct ArcAnswers {
  double distance_m, azimuth, final_azimuth, distance_to_arc_m;
  bool is_on_arc;
  ArcMeeting meeting;
};

// Both arrays are on the device. Returns false if CUDA fails.
bool answer_in_kernel(View<const ArcQuestion> questions, View<ArcAnswers> answers, const Sphere& sphere);

}  // namespace geoarc::test
