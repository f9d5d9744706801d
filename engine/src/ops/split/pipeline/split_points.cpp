// From contacts to the points at which they cut a batch's lines.
//
// With one input, the search always has the earlier of two places as A, however the input is divided. So a
// point has the same bits in any batch.
#include <mutex>

#include "engine/src/ops/intersect/pipeline/contact_search.h"
#include "engine/src/ops/intersect/pipeline/geodesic_contacts.h"
#include "engine/src/ops/split/jobs.h"
#include "kernels/split/place_contacts.h"
#include "kernels/split/place_on_geodesics.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Gives an overlap's two ends as touches. One that takes in a whole ring has none.
struct ListOverlapEnds {
  const Contact* overlaps;
  const OverlapEnd* ends;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Contact>& touches) const {
    const Contact& start = overlaps[i];
    const OverlapEnd& end = ends[start.overlap];
    if (end.whole_ring) return;
    touches.push({0, start.at, start.a, start.b, 0, ContactKind::kTouch, start.spot, 0});
    touches.push({0, end.at, end.owner_a, end.owner_b, 0, ContactKind::kTouch, end.spot, 0});
  }
};

class SplitPointSearch {
 public:
  SplitPointSearch(const IntersectJob& search, const Slice& batch, SplitPoints& found)
      : search_(search), batch_(batch), found_(found) {}

  void run(Executor& exec, ContactQuery query, bool cuts_a, bool cuts_b) {
    const auto place = [&](Executor& worker, const Buffer<Contact>& contacts) {
      const LayerPair layers = query.layers();
      Queue<SplitPoint> points;
      Queue<Contact> overlaps;
      points.make_room(worker, contacts.size() * (cuts_a && cuts_b ? 2 : 1));
      const auto emit = [&](const auto& kernel) {
        worker.emit(lane_groups(contacts.size()), kernel, points, overlaps);
      };
      if (query.a_chords != nullptr) {
        emit(PlaceGeodesicContacts{geodesics_of(worker, query),
                                   {cuts_a, cuts_b},
                                   static_cast<VertexIndex>(batch_.first_vertex()),
                                   contacts.data(),
                                   contacts.size()});
      } else {
        emit(PlaceContacts{layer(layers.a, query.arc_tables[0], cuts_a, search_.a_base),
                           layer(layers.b, query.arc_tables[1], cuts_b, search_.b_base), layers.result_unit,
                           contacts.data(), contacts.size()});
      }
      const Buffer<SplitPoint> list =
          points.room() > points.size / 8 ? points.take_copy(worker) : points.take();
      const std::lock_guard lock(mutex_);
      if (!list.empty()) found_.lists.push_back(list);
      if (overlaps.size != 0) overlaps_.push_back(overlaps.take());
    };
    const Buffer<OverlapEnd> ends = find_contacts(exec, query, Positions::kOfOverlapEnds, place);
    Queue<Contact> touches;
    for (const Buffer<Contact>& overlaps : std::exchange(overlaps_, {})) {
      touches.make_room(exec, 2 * overlaps.size());
      exec.emit(overlaps.size(), ListOverlapEnds{overlaps.data(), ends.data()}, touches);
    }
    if (touches.size != 0) place(exec, touches.take());
    exec.end_stage("place overlaps");
  }

 private:
  SplitLayer layer(const LinesView& lines, const Buffer<Arc<double>>& arcs, bool is_cut,
                   std::int64_t first_vertex) const {
    return {lines, arcs.data(), is_cut, static_cast<VertexIndex>(first_vertex),
            static_cast<VertexIndex>(first_vertex - batch_.first_vertex())};
  }

  const IntersectJob& search_;
  const Slice& batch_;
  SplitPoints& found_;
  std::mutex mutex_;
  std::vector<Buffer<Contact>> overlaps_;
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
void run_find_split_points(Exec& exec, const IntersectJob& search, const Slice& batch, SplitPoints& found) {
  ContactQuery query(exec, search);
  SplitPointSearch points(search, batch, found);
  if (search.b_is_batch) return points.run(exec, std::move(query), false, true);
  if (query.b && query.a_is_part_of_b) {
    // The batch's tree meets the whole input's twice: once as the earlier place, and once as the later.
    points.run(exec, query, true, false);
    std::swap(query.a, *query.b);
    return points.run(exec, std::move(query), false, true);
  }
  if (search.a_chords == nullptr) found.lines = std::make_shared<LoadedLines>(query.a.layer);
  points.run(exec, std::move(query), true, search.b == nullptr);
}

template void run_find_split_points(Executor&, const IntersectJob&, const Slice&, SplitPoints&);

}  // namespace geoarc
