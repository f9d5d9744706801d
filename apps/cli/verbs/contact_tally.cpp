#include "verbs/contact_tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "snapping.h"

namespace geoarc::cli {
namespace {

std::uint64_t rows_in(const ContactCounts& counts) { return counts.cross + counts.touch + counts.overlap; }

bool has_long_steps(const Job& job) {
  return !job.a().long_steps.arcs.empty() || !job.b().long_steps.arcs.empty();
}

}  // namespace

void summarise(Job& job, const ContactCounts& counts) {
  job.summary().add(fmt::format("{}: {} cross, {} touch, {} overlap", counted(rows_in(counts), "contact"),
                                grouped(counts.cross), grouped(counts.touch), grouped(counts.overlap)));
}

ContactTally::ContactTally(Job& job) : job_(job) {
  for (const io::VertexValues& a : job.a().values) {
    const auto b = std::ranges::find(job.b().values, a.name, &io::VertexValues::name);
    if (b != job.b().values.end()) differences_.push_back({.a = &a, .b = &*b});
  }
}

void ContactTally::Differences::add(const Contacts& contacts) {
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    if (contacts.kind[row] != ContactKind::kCross) continue;
    const double difference =
        interpolate(b->values, contacts.b_vertex[row], contacts.measures.b_fraction[row]) -
        interpolate(a->values, contacts.a_vertex[row], contacts.measures.a_fraction[row]);
    if (std::isnan(difference)) continue;
    ++count;
    sum += difference;
    sum_of_squares += difference * difference;
  }
}

void ContactTally::add(const Contacts& contacts) {
  if (job_.settings().quiet) return;
  const auto crossings = static_cast<std::uint64_t>(std::ranges::count(contacts.kind, ContactKind::kCross));
  const std::uint64_t overlaps = contacts.overlaps.size();
  counts_ += {.cross = crossings, .touch = contacts.size() - crossings - overlaps, .overlap = overlaps};
  for (Differences& differences : differences_) differences.add(contacts);
  if (!job_.settings().snap_m) like_noise_ += count_noise(job_.a(), job_.b(), contacts);
  if (!has_long_steps(job_)) return;
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    if (std::ranges::binary_search(job_.a().long_steps.arcs, contacts.a_vertex[row]) ||
        std::ranges::binary_search(job_.b().long_steps.arcs, contacts.b_vertex[row])) {
      ++on_long_steps_;
    }
  }
}

void ContactTally::summarise() {
  job_.gather(counts_);
  job_.gather(on_long_steps_);
  job_.gather(like_noise_);
  cli::summarise(job_, counts_);
  for (Differences& of : differences_) {
    job_.gather(of.count);
    job_.gather(of.sum);
    job_.gather(of.sum_of_squares);
    if (of.count == 0) continue;
    const auto count = static_cast<double>(of.count);
    job_.summary().add(fmt::format("b_{} less a_{} at {}: mean {:.6g}, RMS {:.6g}", of.b->name, of.a->name,
                                   counted(of.count, "crossing"), of.sum.value() / count,
                                   std::sqrt(of.sum_of_squares.value() / count)));
  }
  if (has_long_steps(job_)) {
    job_.summary().add(fmt::format("On the tracks' long steps: {} of {}", grouped(on_long_steps_),
                                   counted(rows_in(counts_), "row")));
  }
  summarise_noise(like_noise_, job_.summary());
}

}  // namespace geoarc::cli
