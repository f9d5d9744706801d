#include "apps/cli/failure.h"

#include <fmt/core.h>

#include <exception>
#include <new>

#include "geoarc/error.h"

namespace geoarc::cli {

Failure current_failure(const std::string& command) {
  try {
    throw;
  } catch (const UsageError& error) {
    return {kBadUsage, fmt::format("geoarc: {}\nSee `{} --help`.", error.what(), command)};
  } catch (const std::bad_alloc&) {
    return {kFailure, "geoarc: out of memory. Read fewer features with --where, or ask for fewer rows"};
  } catch (const std::exception& error) {
    return {kFailure, std::string("geoarc: ") + error.what()};
  }
}

}  // namespace geoarc::cli
