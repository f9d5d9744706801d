// The driver of the verbs, and the results that it keeps in memory.
#pragma once

#include "apps/python/src/sources.h"
#include "geoarc/io/table.h"

namespace geoarc::python {

struct Result {
  std::vector<std::shared_ptr<io::SourceLayer>> inputs;  // The table refers to them.
  io::Table table;
  std::string key;  // As in verbs::ResultForm.
  std::vector<std::string> notices;
  std::optional<std::size_t> annotated;  // That input, with --annotate.
  BigVector<std::int64_t> own_rows;      // Then each row's in it.
  int threads = 1;
};

void bind_calls(nb::module_& module);
void bind_results(nb::module_& module);

}  // namespace geoarc::python
