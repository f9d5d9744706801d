// Reads a job's first input some blocks at a time, so that no process need hold all of it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "geoarc/io/read.h"
#include "io/src/read/blocks/schema_scan.h"
#include "io/src/read/blocks/track_exchange.h"

namespace geoarc::io {

class BlockReader {
 public:
  // Sets `layers` as read_layers() would, but the first has its columns and no features. Null if that input
  // cannot be cut, as docs/mpi.md lists, is too small for that to pay, or is faulty in a way that
  // read_layers() will report. Unless headers tell all, each member first scans a share to learn the fids,
  // columns and kinds of geometry.
  static std::unique_ptr<BlockReader> open(std::span<const Input> inputs, const ReadContext& context,
                                           std::vector<Layer>& layers, const Team& team);

  BlockReader(ReadJob whole, bool from_file_list, CutInput input);

  // For each block, and for their end.
  const std::vector<std::int64_t>& bytes_before() const { return bytes_before_; }

  bool has_rings() const { return input_.has_rings(); }

  // Then a member can read only those whose number, modulo the team's size, is its own.
  bool are_held_in_turn() const { return tracks_.has_value(); }

  // The first of these blocks, and as many more as are worth holding at once.
  FeatureRange first_of(const FeatureRange& blocks) const;

  // Their features, with the fids, sources and columns that they have in the whole layer.
  Layer read(const FeatureRange& blocks) { return read(blocks, findings_); }

  // What the blocks read so far have shown, for another process with the same input.
  std::string findings_to_bytes() const;
  void merge_findings(std::string_view bytes);

  // Once all blocks are read or merged: a layer without features, with the whole one's omissions and notices.
  Layer outline() const;
  LayerSize size() const;

 private:
  // What reading some blocks of one file has shown.
  struct Finding {
    std::size_t first_block = 0, end_block = 0;
    LayerSize size{};
    Omissions omitted{};
    std::vector<Diagnostic> diagnostics{};
    std::vector<Refusal> skipped{};

    auto members() { return std::tie(first_block, end_block, size, omitted, diagnostics, skipped); }
    void take_from(RawLayer& raw);
  };

  Layer read(const FeatureRange& blocks, std::vector<Finding>& findings);
  RawLayer read_in_file(Finding& found, int threads, std::optional<RawLayer> scanned = {}) const;
  RawLayer join(std::vector<RawLayer> raws) const;
  bool share_tracks(const Team& team);
  void add_to_parallels_of(Layer& other, const Team& team);

  ReadJob whole_;
  bool from_file_list_;
  CutInput input_;
  std::vector<std::int64_t> bytes_before_{0};
  std::vector<Finding> findings_;
  std::optional<OwnTracks> tracks_;  // Then the blocks that callers see are of tracks, and not of the files.
};

}  // namespace geoarc::io
