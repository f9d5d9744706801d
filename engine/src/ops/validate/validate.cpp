#include <cmath>
#include <cstring>
#include <string>

#include "engine/src/ops/intersect/jobs.h"
#include "engine/src/ops/length/jobs.h"
#include "engine/src/ops/validate/audit.h"
#include "engine/src/runtime/columns.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "geoarc/length.h"

namespace geoarc {
namespace {

using audit::Audit;

Contacts contacts_of(Engine& engine, const Audit& audit) {
  const IntersectOptions& query = audit.options.query;
  return moved_to(
      engine,
      audit.one_input ? intersect(engine, audit.a, query) : intersect(engine, audit.a, audit.b, query),
      Memory::kHost);
}

void require_usable(const Audit& audit, std::span<const ContactRow> rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto refuse = [&](const std::string& reason) {
      throw InputError("row " + std::to_string(i) + " of the result: " + reason);
    };
    if (std::min(rows[i].a_vertex, rows[i].b_vertex) < 0 ||
        rows[i].a_vertex >= std::ssize(audit.a.vertices) ||
        rows[i].b_vertex >= std::ssize(audit.b.vertices)) {
      refuse("there is no such arc");
    }
    if (const auto fault = check_points({&rows[i].at, 1}, audit.options.query.sphere.unit))
      refuse(fault->reason);
  }
}

Check check_on_arcs(const Audit& audit, std::span<const ContactRow> rows) {
  return audit.check_each(rows.size(), [&](std::size_t i, Check& check) {
    const LonLat point = audit.result_in_degrees(rows[i].at);
    const audit::Beside a = audit.beside(audit::arc_at(audit.a, rows[i].a_vertex), point);
    const audit::Beside b = audit.beside(audit::arc_at(audit.b, rows[i].b_vertex), point);
    const audit::Beside& worse = a.distance_m / a.uncertainty > b.distance_m / b.uncertainty ? a : b;
    audit::record_error(check, {rows[i].a_vertex, rows[i].b_vertex, worse.distance_m},
                        audit.tolerance_m * worse.uncertainty);
  });
}

template <class T>
bool same_bits(const Column<T>& a, const Column<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// Counts columns.
Check compare_devices(const Engine& engine, const Audit& audit) {
  const auto engine_on = [&](Device device) {
    EngineOptions options = engine.options();
    options.result_memory = Memory::kHost;
    options.device = device;
    return Engine(options);
  };
  Engine cpu = engine_on(Device::kCpu);
  Engine gpu = engine_on(Device::kGpu);
  Check check;
  const auto compare = [&](const auto& first, const auto& second, auto... columns) {
    (audit::record(check, {}, same_bits(first.*columns, second.*columns)), ...);
  };
  const Contacts on_cpu = contacts_of(cpu, audit);
  const Contacts on_gpu = contacts_of(gpu, audit);
  compare(on_cpu, on_gpu, &Contacts::kind, &Contacts::a_vertex, &Contacts::b_vertex, &Contacts::lon,
          &Contacts::lat);
  compare(on_cpu.overlaps, on_gpu.overlaps, &Overlaps::row, &Overlaps::end_lon, &Overlaps::end_lat,
          &Overlaps::length_m, &Overlaps::a_last);
  const LengthOptions options{.sphere = audit.options.query.sphere};
  for (const Lines* lines : {&audit.a, &audit.b}) {
    if (lines == &audit.b && audit.one_input) break;
    compare(length(cpu, *lines, options), length(gpu, *lines, options), &Lengths::length_m,
            &Lengths::azimuth1, &Lengths::azimuth2);
  }
  return check;
}

Validation run(Engine& engine, const Lines& a, const Lines* b, const ValidateOptions& options) {
  const Audit audit(engine, a, b, options);
  const Contacts contacts = contacts_of(engine, audit);
  const std::vector<ContactRow> computed = contact_rows(contacts);
  const std::span<const ContactRow> rows = options.result.value_or(computed);

  Validation validation;
  validation.tolerance_m = audit.tolerance_m;
  validation.undecided_m = audit.undecided_m;
  if (options.result) {
    require_usable(audit, rows);
    compare_rows(audit, rows, computed, validation);
  }
  validation.on_arcs = check_on_arcs(audit, rows);
  search_for_missing(audit, rows, validation);
  check_lengths(engine, audit, contacts, validation);
  if (engine.options().device != Device::kCpu && find_gpu())
    validation.devices_agree = compare_devices(engine, audit);
  return validation;
}

}  // namespace

std::vector<ContactRow> contact_rows(const Contacts& contacts) {
  std::vector<ContactRow> rows(contacts.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {
        contacts.kind[i], contacts.a_vertex[i], contacts.b_vertex[i], {contacts.lon[i], contacts.lat[i]}};
  }
  const Overlaps& overlaps = contacts.overlaps;
  for (std::size_t i = 0; i < overlaps.size(); ++i) {
    rows[overlaps.row[i]].end = {overlaps.end_lon[i], overlaps.end_lat[i]};
    rows[overlaps.row[i]].length_m = overlaps.length_m[i];
  }
  return rows;
}

bool Validation::passed() const {
  return on_arcs.failed + lengths.failed + complete.failed + dropped.failed + invented.failed +
                 moved.failed ==
             0 &&
         (!devices_agree || devices_agree->failed == 0);
}

Validation validate(Engine& engine, const Lines& a, const Lines& b, const ValidateOptions& options) {
  return run(engine, a, &b, options);
}

Validation validate(Engine& engine, const Lines& a, const ValidateOptions& options) {
  return run(engine, a, nullptr, options);
}

}  // namespace geoarc
