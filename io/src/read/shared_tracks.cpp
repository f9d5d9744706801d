#include "read/shared_tracks.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "geoarc/tracks.h"
#include "read/fix_bundles.h"
#include "read/tasks.h"
#include "read/track_bytes.h"
#include "read/track_layer.h"
#include "read/transfer.h"

namespace geoarc::io {

// Found by argument, so it cannot be in an unnamed namespace.
static auto members(TrackFinding& found) {  // NOLINT(misc-use-anonymous-namespace)
  return std::tie(found.tracks, found.vertices, found.variety, found.invalid, found.skipped, found.long_steps,
                  found.longest_m, found.suggested_max_gap_m, found.tracks_before_file);
}

namespace {

// A record is the least share of work, and each thread holds one several times over while it travels.
constexpr std::int64_t kRecordsPerMember = 64;
constexpr std::int64_t kMostFixesPerRecord = std::int64_t{1} << 20;

enum class Form : std::uint64_t { kFixes, kTracks };

struct Question {
  Form form;
  std::size_t record;
};

// As run_tasks(), on every member. Of the InputErrors of all, each throws the one with the least `place`.
void run_together(const Team& team, std::size_t count, int threads,
                  const std::function<std::size_t(std::size_t)>& place,
                  const std::function<void(std::size_t)>& task) {
  std::vector<std::string> faults(count);
  std::string own;
  try {
    run_tasks(count, threads, [&](std::size_t index) {
      try {
        task(index);
      } catch (const InputError& error) {
        faults[index] = bytes_of(place(index)) + error.what();
        throw;
      }
    });
  } catch (const InputError&) {
    own = *std::ranges::find_if_not(faults, &std::string::empty);
  }
  faults = team.exchange(own);
  std::erase(faults, "");
  if (faults.empty()) return;
  const auto place_of = [](const std::string& fault) { return ByteReader(fault).value<std::size_t>(); };
  throw InputError(std::ranges::min_element(faults, {}, place_of)->substr(sizeof(std::size_t)));
}

void add_counts(std::vector<std::int64_t>& counts, const std::vector<std::int64_t>& more) {
  counts.resize(std::max(counts.size(), more.size()));
  std::ranges::transform(more, counts, counts.begin(), std::plus());
}

TrackFinding finding_of(const Piece& piece) {
  const Layer& layer = piece.layer;
  TrackFinding found{.tracks = std::ssize(layer.fids),
                     .vertices = layer.vertices.size(),
                     .variety = variety_of(layer),
                     .invalid = layer.omitted.invalid,
                     .skipped = piece.skipped};
  for (const Source& source : layer.sources) found.tracks_before_file.push_back(source.first_feature);
  return found;
}

}  // namespace

void TrackFinding::add(const TrackFinding& later) {
  tracks += later.tracks;
  vertices += later.vertices;
  variety |= later.variety;
  invalid += later.invalid;
  if (skipped.size() < kMaxListedRefusals)
    skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
  if (later.long_steps > 0 && (long_steps == 0 || later.suggested_max_gap_m < suggested_max_gap_m))
    suggested_max_gap_m = later.suggested_max_gap_m;
  long_steps += later.long_steps;
  longest_m = std::max(longest_m, later.longest_m);
  add_counts(tracks_before_file, later.tracks_before_file);
}

// Both have an entry for each record.
struct SharedTracks::Holdings {
  std::vector<Buffer<char>> bundles;  // Each is asked for once.
  std::vector<Layer> tracks;          // Of its own records.

  std::string answer(const Question& question) {
    if (question.form == Form::kTracks) return tracks_to_bytes(tracks.at(question.record));
    const Buffer<char> bundle = std::exchange(bundles.at(question.record), {});
    return {bundle.data(), bundle.data() + bundle.size()};
  }
};

SharedTracks::SharedTracks(FileJob whole, const Layer& fix_columns, Layer track_columns, Team team,
                           std::size_t blocks, const std::function<FixBlock(std::size_t)>& read_block)
    : whole_(std::move(whole)),
      columns_(std::move(track_columns)),
      team_(std::move(team)),
      held_(std::make_shared<Holdings>()) {
  columns_.notices.clear();
  std::vector<FixBlock> fixes(blocks);
  run_together(
      team_, blocks, whole_.threads, [&](std::size_t) { return static_cast<std::size_t>(team_.member); },
      [&](std::size_t block) { fixes[block] = read_block(block); });
  const TrackRoll roll = call_roll(fixes, team_);
  cut_records(roll);
  held_->bundles = bundle_fixes(std::move(fixes), first_tracks_);
  held_->tracks.resize(held_->bundles.size());
  team_.serve([held = held_](std::string_view question) {
    return held->answer(ByteReader(question).value<Question>());
  });
  team_.exchange("");  // Now all can answer.
  std::vector<TrackFinding> findings = make_own_tracks(fix_columns, roll);
  if (seeks_long_steps(whole_.options)) find_own_long_steps(findings);
  add_up(std::move(findings));
}

void SharedTracks::cut_records(const TrackRoll& roll) {
  const std::int64_t all = std::reduce(roll.fixes.begin(), roll.fixes.end());
  const std::int64_t wanted = std::min(all / team_.size / kRecordsPerMember, kMostFixesPerRecord);
  std::int64_t fixes = 0;
  for (std::size_t track = 0; track < roll.fixes.size(); ++track) {
    fixes += roll.fixes[track];
    if (fixes < wanted && track + 1 < roll.fixes.size()) continue;
    first_tracks_.push_back(static_cast<std::int64_t>(track) + 1);
    const std::int64_t bytes = std::exchange(fixes, 0) * std::int64_t{sizeof(LonLat)};
    marks_.push_back({std::ssize(marks_), marks_.back().bytes_before + bytes});
  }
}

std::size_t SharedTracks::own_record(std::size_t index) const {
  return index * static_cast<std::size_t>(team_.size) + static_cast<std::size_t>(team_.member);
}

std::vector<TrackFinding> SharedTracks::make_own_tracks(const Layer& fix_columns, const TrackRoll& roll) {
  std::vector<int> everyone(static_cast<std::size_t>(team_.size));
  std::iota(everyone.begin(), everyone.end(), 0);
  std::vector<TrackFinding> findings;
  while (own_record(findings.size()) < held_->tracks.size()) findings.emplace_back();
  FileJob job = whole_;
  job.threads = 1;
  const auto make = [&](std::size_t index) {
    const std::size_t record = own_record(index);
    const FeatureRange tracks{first_tracks_[record], first_tracks_[record + 1]};
    Piece piece = unbundle_fixes(team_.ask(everyone, bytes_of(Question{Form::kFixes, record})), fix_columns,
                                 roll, tracks);
    make_tracks(job, tracks.first, piece);
    findings[index] = finding_of(piece);
    piece.layer.sources = std::vector<Source>();
    held_->tracks[record] = std::move(piece.layer);
  };
  run_together(
      team_, findings.size(), whole_.threads, [&](std::size_t index) { return own_record(index); }, make);
  return findings;
}

void SharedTracks::find_own_long_steps(std::vector<TrackFinding>& findings) {
  const TrackRules rules{.radius_m = columns_.radius_m, .threads = 1};
  StepCounts own;
  std::mutex adding;
  run_tasks(findings.size(), whole_.threads, [&](std::size_t index) {
    const StepCounts more = count_steps(held_->tracks[own_record(index)].lines(), rules);
    const std::scoped_lock lock(adding);
    own += more;
  });
  std::string bytes;
  put_array(bytes, own.by_length);
  StepCounts all;
  for (const std::string& theirs : team_.exchange(bytes)) all += {ByteReader(theirs).array<std::uint64_t>()};
  run_tasks(findings.size(), whole_.threads, [&](std::size_t index) {
    Layer& layer = held_->tracks[own_record(index)];
    geoarc::LongSteps steps = find_long_steps_among(all, layer.lines(), rules);
    findings[index].long_steps = steps.arcs.size();
    findings[index].longest_m = steps.longest_m;
    findings[index].suggested_max_gap_m = steps.suggested_max_gap_m;
    layer.long_steps.arcs = std::move(steps.arcs);
  });
}

void SharedTracks::add_up(std::vector<TrackFinding> findings) {
  // Only their sum matters, and there may be many files.
  for (TrackFinding& found : findings)
    add_counts(findings.front().tracks_before_file, std::exchange(found.tracks_before_file, {}));
  std::string own;
  for (TrackFinding& found : findings) pack(own, found);
  const std::vector<std::string> each = team_.exchange(own);
  std::vector<ByteReader> readers(each.begin(), each.end());
  for (std::size_t record = 0; record < held_->tracks.size(); ++record) {
    TrackFinding more;
    unpack(readers[record % readers.size()], more);
    found_.add(more);
    kept_before_.push_back(found_.tracks);
  }
  columns_.track_vertices = found_.vertices;
  columns_.long_steps.suggested_max_gap_m = found_.suggested_max_gap_m;
  columns_.variety = whole_.options.keep_points_among_lines ? found_.variety : Variety();
}

Layer SharedTracks::read(const FeatureRange& records) const {
  const auto first = static_cast<std::size_t>(records.first);
  const auto end = static_cast<std::size_t>(records.end);
  if (first == end) return columns_;
  std::vector<Piece> pieces(end - first);
  Layer bare = columns_;
  bare.sources.clear();
  run_tasks(pieces.size(), whole_.threads, [&](std::size_t index) {
    const std::size_t record = first + index;
    const auto owner = static_cast<int>(record % static_cast<std::size_t>(team_.size));
    pieces[index].layer =
        tracks_from_bytes(team_.ask({owner}, bytes_of(Question{Form::kTracks, record})).front(), bare);
  });
  LongSteps long_steps = columns_.long_steps;
  std::size_t vertices = 0;
  for (const Piece& piece : pieces) {
    for (const VertexIndex arc : piece.layer.long_steps.arcs)
      long_steps.arcs.push_back(static_cast<VertexIndex>(vertices + arc));
    vertices += piece.layer.vertices.size();
  }
  Layer layer = concatenate(std::move(pieces), whole_.threads).layer;
  layer.crs_wkt = columns_.crs_wkt;
  layer.radius_m = columns_.radius_m;
  layer.has_tracks = true;
  layer.variety = columns_.variety;
  layer.track_vertices = columns_.track_vertices;
  layer.from_file_list = columns_.from_file_list;
  layer.long_steps = std::move(long_steps);
  layer.sources = columns_.sources;
  for (std::size_t file = 0; file < layer.sources.size(); ++file)
    layer.sources[file].first_feature =
        std::max<std::int64_t>(found_.tracks_before_file[file] - kept_before_[first], 0);
  return layer;
}

void SharedTracks::outline(Piece& piece) const {
  Layer fixes = std::exchange(piece.layer, columns_);
  piece.layer.notices = std::move(fixes.notices);
  piece.layer.omitted = fixes.omitted;
  piece.layer.omitted.invalid += found_.invalid;
  piece.skipped.insert(piece.skipped.end(), found_.skipped.begin(), found_.skipped.end());
  note_long_steps(found_.long_steps, found_.longest_m, found_.suggested_max_gap_m, piece);
}

}  // namespace geoarc::io
