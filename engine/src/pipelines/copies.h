// Long parts that are stored many times over. Each two copies would be compared arc by arc, so the search
// takes only a few of them, and its contacts are repeated for the others.
#pragma once

#include "engine/src/pipelines/contact_search.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Of each set of identical parts, the first stands for the set in A and the last in B. With one layer, these
// two are in the order that any other two are.
struct StandIns {
  struct Span {
    std::uint32_t first = 0, count = 0;
  };

  Buffer<std::uint32_t> members;  // Parts, set by set, and rising within a set.
  Buffer<Span> spans;             // For each part, the members that it stands for.
};

class Copies {
 public:
  // Nothing unless copies would take most of the query's time.
  static std::optional<Copies> find(Executor& exec, const ContactQuery& query);

  // The query with only the stand-ins in its trees.
  ContactQuery narrowed(Executor& exec, ContactQuery query) const;

  // Hands on the contacts that those of stand-ins imply. Given the ends of overlaps, returns those that the
  // new contacts point into, among unused ones.
  Buffer<OverlapEnd> repeat(Executor& worker, const Buffer<Contact>& contacts, const Buffer<OverlapEnd>& ends,
                            const ContactSink& sink) const;

 private:
  LayerPair layers_{};
  Pairs wanted_ = Pairs::kAll;
  StandIns a_, b_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
