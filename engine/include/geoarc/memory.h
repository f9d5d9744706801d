// The cap on the whole process's memory, which engines and readers share.
#pragma once

#include <cstddef>

namespace geoarc {

// By default, three quarters of the machine's memory or of the container's limit, whichever is less.
std::size_t memory_cap();

// For engines and layers made from now on. 0 restores the default.
void set_memory_cap(std::size_t bytes);

}  // namespace geoarc
