// The help, the manual page and the shell's completion, all from the verbs' tables of options.
#pragma once

#include <string>

#include "engine/src/verbs/common/verb.h"

namespace geoarc::cli {

std::string overview();
std::string help_for(const verbs::VerbEntry& verb);
std::string man_page();
std::string bash_completion();

}  // namespace geoarc::cli
