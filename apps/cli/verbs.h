#pragma once

#include <memory>
#include <vector>

#include "verb.h"

namespace geoarc::cli {

std::unique_ptr<Verb> make_bin();
std::unique_ptr<Verb> make_clip();
std::unique_ptr<Verb> make_intersect();
std::unique_ptr<Verb> make_length();
std::unique_ptr<Verb> make_nearest();
std::unique_ptr<Verb> make_on_arc();
std::unique_ptr<Verb> make_densify();
std::unique_ptr<Verb> make_validate();

// In the order of the help.
std::vector<std::unique_ptr<Verb>> all_verbs();

}  // namespace geoarc::cli
