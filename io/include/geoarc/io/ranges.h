// Reads a job's first input a range of records at a time, so that several processes can each hold a part of
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/io/read.h"
#include "geoarc/stream.h"

namespace geoarc::io {

struct LayerSize {
  std::size_t features = 0, vertices = 0, arcs = 0;
};

inline LayerSize size_of(const Layer& layer) {
  return {layer.feature_count(), layer.vertices.size(), layer.arc_count()};
}

// A place where the input can be cut. A record is a run of features or tracks, counted over all its files.
struct RecordMark {
  std::int64_t record = 0;
  std::int64_t bytes_before = 0;
};

// The processes that read one input.
struct Team {
  int member = 0, size = 1;
  // All call it alike, and get what each gave, in order of member.
  std::function<std::vector<std::string>(const std::string&)> exchange;

  // From now until all members have finished, `answer` replies to their questions, from any thread.
  using Answer = std::function<std::string(std::string_view question)>;
  std::function<void(Answer answer)> serve;
  // From any thread: the answers of these members, in their order. They may include this one.
  std::function<std::vector<std::string>(const std::vector<int>& members, const std::string& question)> ask;
};

class RangeReader {
 public:
  // Sets `layers` as read_layers() would, but the first has its columns and no features. Null if that input
  // cannot be cut, as docs/mpi.md lists, or is faulty in a way that read_layers() will report.
  // Unless headers tell all, each member first reads a share to learn the fids, columns and kinds of
  // geometry. Of tracks, each then holds a part, and read() asks for the rest.
  static std::unique_ptr<RangeReader> open(std::span<const Input> inputs, const ReadContext& context,
                                           std::vector<Layer>& layers, const Team& team);

  RangeReader(const RangeReader&) = delete;
  RangeReader& operator=(const RangeReader&) = delete;
  ~RangeReader();

  // Ascending, from the start of the input to its end.
  const std::vector<RecordMark>& marks() const;

  // The features of these records, with the fids, sources and columns that they have in the whole layer.
  Layer read(const FeatureRange& records);

  // The same, for records that read() is given at another time or in another process. They add nothing to
  // size(), omissions or notices.
  Layer reread(const FeatureRange& records);

  // What the ranges read so far have shown, for merge() in another process with the same input.
  std::string to_bytes() const;
  void merge(std::string_view bytes);

  // Once all ranges are read or merged: a layer without features, with the whole one's omissions and notices.
  Layer outline() const;
  LayerSize size() const;

 private:
  struct State;
  explicit RangeReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace geoarc::io
