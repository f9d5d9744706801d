#include "geoarc/intersect.h"

#include "engine/src/ops/intersect/contact_batches.h"
#include "engine/src/ops/intersect/merge_contacts.h"
#include "engine/src/runtime/columns.h"

namespace geoarc {
namespace {

void find_rows(Engine& engine, const IntersectJob& job, const Stream<Contacts>& stream, bool streams) {
  const auto search = [](Batch& batch, const IntersectJob& piece) {
    Contacts found = batch.run([&](auto& exec) { return run_intersect(exec, piece); });
    if (piece.is_one_of_several) batch.hold(2 * bytes_of(found));  // Merging takes as much again.
    return found;
  };
  contacts_in_batches(engine, job, stream.shares, streams, search,
                      [&](std::vector<Contacts> pieces, const FeatureRange& features) {
                        Contacts rows = merge(engine, std::move(pieces));
                        if (!job.options.order) rows.order = {};
                        stream.take(as_result(engine, std::move(rows)), features);
                      });
}

Contacts rows_of(Engine& engine, const IntersectJob& job) {
  std::vector<Contacts> batches;
  find_rows(engine, job, collect_in(batches), false);
  return concatenate(engine, std::move(batches), engine.options().result_memory);
}

ContactCounts counts_of(Engine& engine, const IntersectJob& job, const Shares& shares) {
  ContactCounts total;
  const auto search = [](Batch& batch, const IntersectJob& piece) {
    return batch.run([&](auto& exec) { return run_count_contacts(exec, piece); });
  };
  contacts_in_batches(engine, job, shares, false, search,
                      [&](const std::vector<ContactCounts>& pieces, const FeatureRange&) {
                        for (const ContactCounts& piece : pieces) total += piece;
                      });
  return total;
}

}  // namespace

Contacts intersect(Engine& engine, const Operand& a, const Operand& b, const IntersectOptions& options) {
  return rows_of(engine, {a, &b, options});
}

Contacts intersect(Engine& engine, const Operand& a, const IntersectOptions& options) {
  return rows_of(engine, {a, nullptr, options});
}

void intersect(Engine& engine, const Operand& a, const Operand& b, const IntersectOptions& options,
               const Stream<Contacts>& stream) {
  find_rows(engine, {a, &b, options}, stream, true);
}

void intersect(Engine& engine, const Operand& a, const IntersectOptions& options,
               const Stream<Contacts>& stream) {
  find_rows(engine, {a, nullptr, options}, stream, true);
}

ContactCounts count_contacts(Engine& engine, const Operand& a, const Operand& b,
                             const IntersectOptions& options, const Shares& shares) {
  return counts_of(engine, {a, &b, options}, shares);
}

ContactCounts count_contacts(Engine& engine, const Operand& a, const IntersectOptions& options,
                             const Shares& shares) {
  return counts_of(engine, {a, nullptr, options}, shares);
}

}  // namespace geoarc
