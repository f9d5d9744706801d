#include "verbs.h"

namespace geoarc::cli {

std::vector<std::unique_ptr<Verb>> all_verbs() {
  std::vector<std::unique_ptr<Verb>> verbs;
  verbs.push_back(make_intersect());
  verbs.push_back(make_length());
  verbs.push_back(make_nearest());
  verbs.push_back(make_on_arc());
  verbs.push_back(make_bin());
  verbs.push_back(make_densify());
  verbs.push_back(make_validate());
  verbs.push_back(make_clip());
  return verbs;
}

}  // namespace geoarc::cli
