// How the program ends after an exception.
#pragma once

#include <string>

namespace geoarc::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kBadUsage = 2;

struct Failure {
  int status = kFailure;
  std::string message;
};

// Of the exception being handled. `command` is the one whose help fits a UsageError.
Failure current_failure(const std::string& command = "geoarc");

}  // namespace geoarc::cli
