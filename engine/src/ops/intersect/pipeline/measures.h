// Distances and angles at contacts, to report or to filter by.
#pragma once

#include "engine/src/ops/intersect/pipeline/contact_search.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The columns are on their way: see Executor::start_result.
Measures start_measures(Executor& exec, const ContactQuery& query, const Buffer<Contact>& contacts);

// Those that pass min_angle and max_dt.
Buffer<Contact> filter_contacts(Executor& exec, const ContactQuery& query, const Buffer<Contact>& contacts);

// Those contacts of geodesics that pass min_angle.
Buffer<Contact> filter_by_geodesic_angle(Executor& exec, const ContactQuery& query,
                                         const Buffer<Contact>& contacts);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
