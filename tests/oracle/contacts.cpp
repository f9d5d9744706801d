#include "oracle/contacts.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "oracle/meetings.h"

namespace geoarc::oracle {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A pass of A and a pass of B through one point.
using Node = std::pair<Spot, Spot>;

// The stretch that two edges share, from node to node in A's direction.
struct Piece {
  const Meeting* meeting = nullptr;
  Node from, to;
  bool b_runs_forward = true;
};

auto row_order(const Contact& contact) {
  return std::tuple(contact.a.vertex, contact.a.fraction, contact.b.vertex, contact.b.fraction,
                    contact.b_runs_back);
}

// The azimuths on which a line leaves a point backwards and forwards.
struct Rays {
  Real back, ahead;

  bool has_on_right(const Real& azimuth) const {
    const auto past_ahead = [&](const Real& ray) {
      return ray < ahead ? ray - ahead + 2 * pi() : ray - ahead;
    };
    return past_ahead(azimuth) < past_ahead(back);
  }
};

// Nothing at a line's end.
std::optional<Rays> rays(const Paths& paths, const Spot& spot, const Vector& p) {
  const Edge& edge = paths.edges[spot.edge];
  const std::optional<std::size_t> before = spot.where == Spot::Where::kStart ? edge.previous : spot.edge;
  if (!before || spot.where == Spot::Where::kEnd) return std::nullopt;
  return Rays{azimuth_rad(p, paths.edges[*before].arc.from), azimuth_rad(p, edge.arc.to)};
}

class Finder {
 public:
  Finder(const Paths& a, const Paths& b, const Sphere& sphere)
      : a_(a), b_(b), sphere_(sphere), meetings_(all_meetings(a, b)) {}

  std::vector<Contact> rows() {
    for (const Meeting& meeting : meetings_) {
      if (meeting.points.size() == 2) add_piece(meeting);
    }
    add_overlaps();
    for (const Meeting& meeting : meetings_) add_point(meeting);
    std::ranges::stable_sort(rows_, {}, row_order);
    return rows_;
  }

 private:
  bool one_input() const { return &a_ == &b_; }

  Node node(const Meeting& meeting, const Vector& p) const {
    return {a_.spot(meeting.a_edge, p), b_.spot(meeting.b_edge, p)};
  }

  void add_piece(const Meeting& meeting) {
    const bool forward = dot(a_.edges[meeting.a_edge].arc.normal, b_.edges[meeting.b_edge].arc.normal) > 0;
    const Piece piece{&meeting, node(meeting, meeting.points[0]), node(meeting, meeting.points[1]), forward};
    pieces_.emplace(std::pair(piece.from, forward), piece);
    reported_.insert({piece.from, piece.to});
  }

  // Where a line turns back on itself, its two passes become one, and their overlap ends.
  const Piece* after(const Piece& piece) const {
    const auto found = pieces_.find({piece.to, piece.b_runs_forward});
    if (found == pieces_.end() || (one_input() && piece.to.first == piece.to.second)) return nullptr;
    return &found->second;
  }

  bool is_walked(const Piece& piece) const {
    return walked_.contains({piece.meeting->a_edge, piece.meeting->b_edge});
  }

  // Chains with a first piece come before rings, and earlier starts before later. So a ring starts at its
  // closing vertex, and with one input the walk from the earlier place uses up the one from the later.
  void add_overlaps() {
    std::set<const Piece*> followers;
    for (const auto& [key, piece] : pieces_) followers.insert(after(piece));
    std::multimap<std::pair<bool, decltype(row_order({}))>, const Piece*> starts;
    for (const auto& [key, piece] : pieces_) {
      const Contact start = contact_at(piece.from, piece.meeting->points[0]);
      starts.emplace(std::pair(followers.contains(&piece), row_order(start)), &piece);
    }
    for (const auto& [order, piece] : starts) {
      if (!is_walked(*piece)) add_overlap(*piece, order.first);
    }
  }

  void add_overlap(const Piece& first, bool whole_ring) {
    Real length_rad;
    const Piece* last = &first;
    for (const Piece* piece = &first; piece != nullptr && !is_walked(*piece); piece = after(*piece)) {
      const Meeting& meeting = *piece->meeting;
      walked_.emplace(meeting.a_edge, meeting.b_edge);
      if (one_input()) walked_.emplace(meeting.b_edge, meeting.a_edge);
      length_rad = length_rad + angle_rad(meeting.points[0], meeting.points[1]);
      last = piece;
    }
    Contact contact = contact_at(first.from, first.meeting->points[0]);
    contact.kind = ContactKind::kOverlap;
    const Vector& start = first.meeting->points[0];
    const Vector b_heading = b_.edges[first.meeting->b_edge].arc.tangent(start);
    contact.b.azimuth = from_radians(azimuth_rad(start, b_heading), sphere_.unit);
    contact.angle = 0;
    contact.b_runs_back = !first.b_runs_forward;
    contact.end = position(last->to, last->meeting->points[1]);
    contact.length_m = (length_rad * sphere_.radius_m).rounded();
    contact.a_last = a_.edges[last->meeting->a_edge].vertex;
    contact.whole_ring = whole_ring;
    rows_.push_back(contact);
  }

  void add_point(const Meeting& meeting) {
    const Vector& p = meeting.points[0];
    const Node at = node(meeting, p);
    if ((one_input() && at.first >= at.second) || !reported_.insert(at).second) return;
    Contact contact = contact_at(at, p);
    const std::optional<Rays> a = rays(a_, at.first, p);
    const std::optional<Rays> b = rays(b_, at.second, p);
    if (a && b && b->has_on_right(a->back) != b->has_on_right(a->ahead)) {
      contact.kind = ContactKind::kCross;
      contact.direction = b->has_on_right(a->back) ? 1 : -1;
    }
    rows_.push_back(contact);
  }

  Contact contact_at(const Node& at, const Vector& p) const {
    Contact contact;
    contact.a = pass(a_.edges[at.first.edge], p);
    contact.b = pass(b_.edges[at.second.edge], p);
    contact.start = position(at, p);
    const Arc& a = a_.edges[at.first.edge].arc;
    const Arc& b = b_.edges[at.second.edge].arc;
    const Real between_rad = atan2(norm(cross(a.normal, b.normal)), abs(dot(a.normal, b.normal)));
    contact.angle = a.is_point || b.is_point ? kNan : from_radians(between_rad, sphere_.unit);
    return contact;
  }

  Pass pass(const Edge& edge, const Vector& p) const {
    const Real along_rad = angle_rad(edge.arc.from, p);
    Pass pass{edge.feature, edge.vertex, 0, ((edge.start_rad + along_rad) * sphere_.radius_m).rounded(),
              kNan};
    if (!edge.arc.is_point) {
      pass.arc_length_m = (edge.arc.length_rad * kEarthRadiusM).rounded();
      pass.fraction = (along_rad / edge.arc.length_rad).rounded();
      pass.azimuth = from_radians(azimuth_rad(p, edge.arc.tangent(p)), sphere_.unit);
    }
    return pass;
  }

  Position position(const Node& at, const Vector& p) const {
    const bool on_a = at.first.where != Spot::Where::kInside;
    const Paths& paths = on_a ? a_ : b_;
    const std::optional<LonLat> vertex = paths.stored(on_a ? at.first : at.second);
    const double half_turn = from_radians(pi(), sphere_.unit);
    if (vertex && paths.lines.unit == sphere_.unit && abs(vertex->lon) <= half_turn &&
        abs(vertex->lat) <= half_turn / 2) {
      return {*vertex, true};
    }
    return {lon_lat(p, sphere_.unit), false};
  }

  const Paths& a_;
  const Paths& b_;
  Sphere sphere_;
  std::vector<Meeting> meetings_;
  std::map<std::pair<Node, bool>, Piece> pieces_;  // By their first node and B's direction.
  std::set<std::pair<std::size_t, std::size_t>> walked_;
  std::set<Node> reported_;
  std::vector<Contact> rows_;
};

}  // namespace

std::vector<Contact> contacts(const Lines& a, const Lines& b, const Sphere& sphere) {
  return Finder(Paths(a), Paths(b), sphere).rows();
}

std::vector<Contact> contacts(const Lines& lines, const Sphere& sphere) {
  const Paths paths(lines);
  return Finder(paths, paths, sphere).rows();
}

}  // namespace geoarc::oracle
