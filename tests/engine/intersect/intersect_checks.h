// Comparisons of intersect()'s rows with the oracle's and with each other. An empty string means agreement.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geoarc/intersect.h"
#include "oracle/contacts.h"
#include "support/layer.h"

namespace geoarc::test {

using Rows = std::vector<oracle::Contact>;

// The inputs of one call.
struct Inputs {
  std::string name;
  TestLayer a;
  std::optional<TestLayer> b{};
  Sphere sphere{};

  // These use `sphere`, whatever the options hold.
  Contacts intersect(Engine& engine, IntersectOptions options = {}) const;
  ContactCounts count(Engine& engine, IntersectOptions options = {}) const;
};

// Inputs with the oracle's answer.
struct Problem : Inputs {
  Problem(Inputs inputs);

  Rows want;
};

// Every column but the features.
Rows rows_of(const Contacts& contacts);

ContactCounts counts_of(const Rows& rows);

// The first row that is not as promised, with the features that give it.
std::string first_fault(const Inputs& inputs, const Contacts& got, const Rows& want);

// The same, from calls with measures and without, and from count_contacts().
std::string first_fault(Engine& engine, const Problem& problem);

// The name of the first column in which any bit differs.
std::string first_different_column(const Contacts& first, const Contacts& second);

}  // namespace geoarc::test
