// Contacts at vertices. Many pairs of arcs can hold such a point, so one of them owns it and classifies it
// from the neighbouring vertices: the pair whose arcs start there or pass through.
#pragma once

#include "kernels/contact/overlap_section.h"
#include "kernels/executor/buffer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The arcs by which a line reaches and leaves a point: the same one inside an arc, kNoVertex at an open end.
struct IncidentArcs {
  VertexIndex in, out;

  GEOARC_INLINE IncidentArcs(const Line& line, VertexIndex arc, Site site)
      : in(site == Site::kStart ? line.arc_before(arc) : arc),
        out(site == Site::kEnd ? line.arc_after(arc) : arc) {}
  GEOARC_INLINE bool is_end() const { return in == kNoVertex || out == kNoVertex; }
};

// +1 if A passes from B's right to its left, -1 the other way, 0 if it stays on one side.
// Requires that neither line ends at the point, and that they share no piece there.
GEOARC_OUTLINE std::int8_t side_change(const TwoLines& lines, const IncidentArcs& a, const IncidentArcs& b) {
  const Arc<double> in = exact_arc(ends_of(lines.b, b.in));
  const Arc<double> out = exact_arc(ends_of(lines.b, b.out));
  const Offset<double> turn(in, out.end);
  const bool is_straight = turn.is_on() || Offset<double>(out, in.start).is_on();
  if (is_straight && !runs_same_way(in, out)) return 0;  // The tip of a spike has only one side.
  const auto is_left = [&](const Vec3<Dd<double>>& point) {
    const Offset<double> of_in(in, point);
    const Offset<double> of_out(out, point);
    return turn.is_right() ? !(of_in.is_right() && of_out.is_right()) : of_in.is_left() && of_out.is_left();
  };
  const Arc<double> around = exact_arc({lines.a[a.in], lines.a[a.out + 1]});
  return static_cast<std::int8_t>(int{is_left(around.end)} - int{is_left(around.start)});
}

// Whether the lines share a piece beside the point, through any arcs but the owning pair.
GEOARC_OUTLINE bool is_on_overlap(const TwoLines& lines, const ArcPair& owner, VertexIndex a_in,
                                  VertexIndex b_in) {
  const auto share_piece = [&](VertexIndex a, VertexIndex b) {
    if (a == kNoVertex || b == kNoVertex || (a == owner.a && b == owner.b) || (lines.one_layer && a == b))
      return false;
    return meet(ends_of(lines.a, a), ends_of(lines.b, b)).is_piece();
  };
  // Borders that neighbours share run against each other, so those pairs come first.
  return share_piece(a_in, owner.b) || share_piece(owner.a, b_in) ||
         (a_in != owner.a && b_in != owner.b && share_piece(a_in, b_in));
}

struct ClassifyEndpointCases {
  LayerPair layers;
  const EndpointCase* endpoint_cases;
  std::uint32_t longest_walk;
  bool wants_crossings, wants_touches, wants_overlaps;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Contact>& contacts, const Sink<Leg>& whole,
                                const Sink<OverlapSection>& cut) const {
    const ArcPair pair = endpoint_cases[i].arcs;
    const TwoLines lines = TwoLines::of(layers, pair, longest_walk);
    const Ends a = ends_of(lines.a, pair.a);
    const Ends b = ends_of(lines.b, pair.b);
    const bool has_point = same_point(a.start, a.end) || same_point(b.start, b.end);
    const Meeting meeting =
        has_point ? meet_point(lines, pair, a, b) : meet(a, b, endpoint_cases[i].ends_on_circle);
    if (meeting.is_piece()) {
      OverlapSection section{{}, {}, pair.a_part, pair.b_part, 0};
      if (wants_overlaps && follow_section(lines, {pair.a, pair.b, meeting}, section))
        hand_on(section, whole, cut);
      return;
    }
    if (meeting.spots == 0) return;

    const Spot spot = meeting.from;
    if (!owns(lines.a, pair.a, spot.on_a) || !owns(lines.b, pair.b, spot.on_b)) return;
    std::int8_t direction = 0;
    if (!has_point) {
      const IncidentArcs of_a(lines.a, pair.a, spot.on_a);
      const IncidentArcs of_b(lines.b, pair.b, spot.on_b);
      if (is_on_overlap(lines, pair, of_a.in, of_b.in)) return;
      if (!of_a.is_end() && !of_b.is_end()) direction = side_change(lines, of_a, of_b);
    }
    if (!(direction != 0 ? wants_crossings : wants_touches)) return;
    Contact contact = contact_at_vertex(pair.a, pair.b, spot, a, b, layers.result_unit);
    contact.kind = direction != 0 ? ContactKind::kCross : ContactKind::kTouch;
    contact.direction = direction;
    contacts.push(contact);
  }

 private:
  static GEOARC_INLINE bool owns(const Line& line, VertexIndex arc, Site site) {
    return site != Site::kEnd || line.arc_after(arc) == kNoVertex;
  }

  // An arc of no length counts only as the first of a line that is a point.
  static GEOARC_OUTLINE Meeting meet_point(const TwoLines& lines, const ArcPair& pair, const Ends& a,
                                           const Ends& b) {
    const auto counts = [](const Line& line, VertexIndex arc) {
      return line.has_length(arc) || (arc == line.first && line.is_point());
    };
    Meeting meeting;
    if (!counts(lines.a, pair.a) || !counts(lines.b, pair.b)) return meeting;
    Site on_a = Site::kStart;
    Site on_b = Site::kStart;
    const bool found = same_point(a.start, a.end) ? find_site(a.start, b, on_b) : find_site(b.start, a, on_a);
    meeting.add(found, on_a, on_b);
    return meeting;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
