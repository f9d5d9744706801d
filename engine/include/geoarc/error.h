// Everything that geoarc throws, bar std::bad_alloc, is an Error.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "geoarc/geometry.h"

namespace geoarc {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An option or argument that makes no sense, whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Data that is damaged, ambiguous or past a stated limit.
class InputError : public Error {
 public:
  using Error::Error;
};

// A result that could not be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

// The GPU is missing, or a CUDA call failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

// A refused vertex or arc: the first one in its input.
class CoordinateError : public InputError {
 public:
  CoordinateError(int input, const Place& place, const std::string& reason);

  int input() const { return input_; }  // 0 for a call's first input, 1 for its second.
  const Place& place() const { return place_; }
  const std::string& reason() const { return reason_; }  // The message without the input and place.

 private:
  int input_;
  Place place_;
  std::string reason_;
};

}  // namespace geoarc
