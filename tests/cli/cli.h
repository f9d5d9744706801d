// A fixture that runs build/bin/geoarc as a user does: through a shell, in a folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "support/folder.h"

namespace geoarc::test {

struct Csv {
  explicit Csv(const std::string& text);

  // Each throws if there is no such column.
  std::vector<std::string> texts(const std::string& column) const;
  std::vector<double> numbers(const std::string& column) const;  // NaN for an empty cell.

  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

struct Outcome {
  int status = 0;  // The exit status, or minus the signal that ended it.
  std::string out;
  std::string err;
  long peak_kb = 0;  // Resident, of its largest process.
};

class Cli : public testing::Test {
 protected:
  // A command line in which `geoarc` is the one just built.
  Outcome run(const std::string& command) const { return wait_for(start(command)); }

  // Its standard output as a table. The test fails unless the command succeeds.
  Csv table(const std::string& command) const;

  // For a test that signals the process: begin the command with `exec`.
  pid_t start(const std::string& command) const;
  Outcome wait_for(pid_t process) const;

  // Writes a CSV file with one feature for each geometry, such as "LINESTRING (0 0,1 1)". Fids count from 1.
  void write_wkt(const std::string& name, const std::vector<std::string>& geometries) const;

  Folder folder;

 private:
  Folder streams_;
};

}  // namespace geoarc::test
