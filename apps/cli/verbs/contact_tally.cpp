#include "verbs/contact_tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "snapping.h"

namespace geoarc::cli {
namespace {

std::uint64_t rows_in(const ContactCounts& counts) { return counts.cross + counts.touch + counts.overlap; }

bool has_long_steps(const Job& job) {
  return job.a().long_steps.are_in_input() || job.b().long_steps.are_in_input();
}

}  // namespace

void summarise(Job& job, const ContactCounts& counts) {
  job.summary().add(fmt::format("{}: {} cross, {} touch, {} overlap", counted(rows_in(counts), "contact"),
                                grouped(counts.cross), grouped(counts.touch), grouped(counts.overlap)));
}

ContactTally::ContactTally(Job& job) : job_(job) {
  const std::vector<io::VertexValues>& of_b = job.b().values;
  for (std::size_t a = 0; a < job.a().values.size(); ++a) {
    const auto b = std::ranges::find(of_b, job.a().values[a].name, &io::VertexValues::name);
    if (b != of_b.end())
      differences_.push_back({.a_column = a, .b_column = static_cast<std::size_t>(b - of_b.begin())});
  }
}

void ContactTally::Differences::add(const Job& job, const Contacts& contacts) {
  const std::span<const double> a = job.a().values[a_column].values;
  const std::span<const double> b = job.b().values[b_column].values;
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    if (contacts.kind[row] != ContactKind::kCross) continue;
    const double difference = interpolate(b, contacts.b_vertex[row], contacts.measures.b_fraction[row]) -
                              interpolate(a, contacts.a_vertex[row], contacts.measures.a_fraction[row]);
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
  for (Differences& differences : differences_) differences.add(job_, contacts);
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
    const std::string& name = job_.a().values[of.a_column].name;
    job_.summary().add(fmt::format("b_{} less a_{} at {}: mean {:.6g}, RMS {:.6g}", name, name,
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
