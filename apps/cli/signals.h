#pragma once

namespace geoarc::cli {

// Ctrl-C and its kin then remove unfinished files before they end the process, and a closed pipe or a limit
// on file size fails the write instead of killing it. Call it before any other thread starts.
void handle_signals();

}  // namespace geoarc::cli
