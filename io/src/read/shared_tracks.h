// The tracks of an input, made and held by a team. Each member reads some of the fixes, and sends each to the
// member that owns its track. A record is a run of tracks, and the members own them in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "geoarc/io/ranges.h"
#include "read/track_roll.h"

namespace geoarc::io {

// What making some tracks has shown.
struct TrackFinding {
  std::int64_t tracks = 0;
  std::size_t vertices = 0;
  Variety variety;
  std::int64_t invalid = 0;
  std::vector<Refusal> skipped;
  std::size_t long_steps = 0;
  double longest_m = 0, suggested_max_gap_m = 0;
  std::vector<std::int64_t> tracks_before_file{};

  void add(const TrackFinding& later);
};

class SharedTracks {
 public:
  // All members make one. The layers are the input's without features, as points and as tracks. Each member
  // has `blocks` blocks, which follow those of the one before. All throw the first InputError of any.
  SharedTracks(FileJob whole, const Layer& fix_columns, Layer track_columns, Team team, std::size_t blocks,
               const std::function<FixBlock(std::size_t)>& read_block);

  const std::vector<RecordMark>& marks() const { return marks_; }

  Layer read(const FeatureRange& records) const;

  // Turns the piece that tells of all fixes into one that tells of all tracks.
  void outline(Piece& piece) const;

 private:
  struct Holdings;

  void cut_records(const TrackRoll& roll);
  std::vector<TrackFinding> make_own_tracks(const Layer& fix_columns, const TrackRoll& roll);
  void find_own_long_steps(std::vector<TrackFinding>& findings);
  void add_up(std::vector<TrackFinding> findings);
  std::size_t own_record(std::size_t index) const;

  FileJob whole_;
  Layer columns_;
  Team team_;
  std::shared_ptr<Holdings> held_;  // Others may ask for it after this member has finished.
  std::vector<RecordMark> marks_{{}};
  std::vector<std::int64_t> first_tracks_{0};  // One for each mark.
  std::vector<std::int64_t> kept_before_{0};   // Likewise: how many tracks before it are valid.
  TrackFinding found_;
};

}  // namespace geoarc::io
