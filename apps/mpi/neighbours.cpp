#include "apps/mpi/neighbours.h"

#include <algorithm>

#include "engine/src/table/bytes.h"
#include "geoarc/arc.h"
#include "geoarc/intersect.h"
#include "geoarc/near.h"
#include "kernels/math/bisect.h"

namespace geoarc::mpi {
namespace {

// Hears of the arcs that start in a span, and of a vertex of the feature that they meet.
using NoteArcs = std::function<void(const io::VertexSpan& arcs, std::int64_t other)>;

// One place may be written in several ways, as at a pole.
bool is_same_place(const Lines& lines, std::int64_t one, std::int64_t other) {
  constexpr double kNoiseM = 1e-6, kOverNoise = 1e-9;  // The latter in degrees or radians.
  if (std::abs(lines.vertices[one].lat - lines.vertices[other].lat) > kOverNoise) return false;
  return lines.vertices[one] == lines.vertices[other] ||
         distance(lines.vertices[one], lines.vertices[other], {.unit = lines.unit}) < kNoiseM;
}

std::size_t part_of(const Lines& lines, std::int64_t vertex) {
  return range_holding(lines.part_offsets.data(), lines.part_count(), vertex);
}

io::VertexSpan whole_part(const Lines& lines, std::int64_t vertex) {
  const std::size_t part = part_of(lines, vertex);
  return {lines.part_offsets[part], lines.part_offsets[part + 1] - 1};
}

void note_contacts(Engine& engine, const Lines& lines, const NoteArcs& note) {
  const auto take = [&](const Contacts& contacts, const FeatureRange&) {
    for (std::size_t row = 0, overlap = 0; row < contacts.size(); ++row) {
      io::VertexSpan arcs{contacts.a_vertex[row], contacts.a_vertex[row]};
      if (contacts.kind[row] == ContactKind::kOverlap) {
        arcs.last = contacts.overlaps.a_last[overlap++];
        // On a ring it may pass the close.
        if (const io::VertexSpan part = whole_part(lines, arcs.first);
            is_same_place(lines, part.first, part.last))
          arcs = part;
      }
      note(arcs, contacts.b_vertex[row]);
    }
  };
  intersect(engine, lines, {.pairs = Pairs::kBetween}, Stream<Contacts>{take});
}

// The two features of a pass have each other's roles here, so the limits allow for another rounding.
void note_passes(Engine& engine, const Lines& lines, std::span<const double> times_s, const Sphere& sphere,
                 const verbs::Reach& reach, const NoteArcs& note) {
  constexpr double kSlackRadii = 1e-9, kSlackS = 1e-3;
  const double max_dt = times_s.empty() ? HUGE_VAL : reach.max_dt;
  const NearOptions options{.sphere = sphere,
                            .within_m = reach.within_m.value_or(0) + kSlackRadii * sphere.radius_m,
                            .measures = true,
                            .max_dt = max_dt > 0 ? max_dt + kSlackS : 0,
                            .a_times = times_s};
  const auto take = [&](const Passes& passes, const FeatureRange&) {
    for (std::size_t row = 0; row < passes.size(); ++row)
      note({passes.entry.vertex[row], passes.exit.vertex[row]}, passes.b.vertex[row]);
  };
  try {
    near(engine, lines, options, Stream<Passes>{take});
  } catch (const CoordinateError&) {
    return;  // An arc with two geodesics. Its owner refuses it, and can say where it is in the input.
  }
}

// For each rank: the arcs that its features meet, by the searched lines' numbers.
std::vector<Spans> search(Engine& engine, const RangeLines& searched, const Lines& lines,
                          const Sphere& sphere, const verbs::Reach& reach, int ranks) {
  std::vector<Spans> found(ranks);
  const auto note = [&](const io::VertexSpan& arcs, std::int64_t other) {
    add_span(found[searched.origins[part_of(lines, other)].rank], arcs);
  };
  reach.within_m ? note_passes(engine, lines, searched.times_s, sphere, reach, note)
                 : note_contacts(engine, lines, note);
  return found;
}

// The vertices of these arcs, and of those beside them. How lines meet at a vertex depends on where they come
// from and go to, so for contacts the span goes on past repeated vertices, and at a ring's close takes it
// all.
io::VertexSpan with_context(const Lines& lines, const io::VertexSpan& arcs, bool is_for_contacts) {
  const io::VertexSpan part = whole_part(lines, arcs.first);
  const std::int64_t end = std::min(arcs.last + 1, part.last);
  if (!is_for_contacts) return {std::max(arcs.first - 1, part.first), end};
  io::VertexSpan span{arcs.first, end};
  while (span.first > part.first && is_same_place(lines, span.first, arcs.first)) --span.first;
  while (span.last < part.last && is_same_place(lines, span.last, end)) ++span.last;
  const bool is_at_end = span.first == part.first || span.last == part.last;
  return is_at_end && is_same_place(lines, part.first, part.last) ? part : span;
}

Spans united(Spans spans) {
  std::ranges::sort(spans, {}, &io::VertexSpan::first);
  Spans apart;
  for (const io::VertexSpan& span : spans) add_span(apart, span);
  return apart;
}

}  // namespace

std::vector<Spans> find_halos(Engine& engine, const RangeLines& searched, const io::Layer& own,
                              const Sphere& sphere, const verbs::Reach& reach, const io::Team& team) {
  const Lines lines{searched.vertices, searched.part_offsets, searched.feature_offsets, own.unit};
  // To each owner go the ranks that need its arcs, each with a span of them.
  std::vector<std::string> needs(team.size);
  int rank = 0;
  for (const Spans& found : search(engine, searched, lines, sphere, reach, team.size)) {
    for (const io::VertexSpan& arcs : found) {
      const std::size_t part = part_of(lines, arcs.first);
      const RangeLines::Origin& origin = searched.origins[part];
      const std::int64_t shift = origin.span.first - lines.part_offsets[part];
      if (origin.rank != rank)
        io::pack(needs[origin.rank], std::pair(rank, io::VertexSpan{arcs.first + shift, arcs.last + shift}));
    }
    ++rank;
  }
  engine.trim();

  std::vector<Spans> halos(team.size);
  for (const std::string& theirs : team.all_to_all(std::move(needs))) {
    for (io::ByteReader reader(theirs); !reader.rest().empty();) {
      const auto [needing, arcs] = reader.next<std::pair<int, io::VertexSpan>>();
      halos[needing].push_back(arcs);
    }
  }
  for (Spans& spans : halos) {
    spans = united(std::move(spans));
    for (io::VertexSpan& span : spans) span = with_context(own.lines(), span, !reach.within_m);
    spans = united(std::move(spans));
  }
  return halos;
}

}  // namespace geoarc::mpi
