// What the summary says of contacts, added up batch by batch.
#pragma once

#include <cstdint>
#include <vector>

#include "geoarc/intersect.h"
#include "geoarc/total.h"
#include "job.h"

namespace geoarc::cli {

void summarise(Job& job, const ContactCounts& counts);

class ContactTally {
 public:
  explicit ContactTally(Job& job);

  void add(const Contacts& contacts);
  void summarise();  // Of all ranks.

 private:
  // Of one of the --values at the crossings: B's less A's.
  struct Differences {
    std::size_t a_column, b_column;
    std::uint64_t count = 0;
    Total sum{}, sum_of_squares{};

    void add(const Job& job, const Contacts& contacts);
  };

  Job& job_;
  ContactCounts counts_;
  std::vector<Differences> differences_;
  std::uint64_t on_long_steps_ = 0, like_noise_ = 0;
};

}  // namespace geoarc::cli
