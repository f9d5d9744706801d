#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/tasks.h"
#include "io/src/read/formats.h"
#include "io/src/read/shapefile/shapefile.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kLineHeaderBytes = 44;               // Type, box, and the counts of parts and points.
constexpr std::size_t kBatchBytes = std::size_t{1} << 20;  // Small enough to stay in a core's cache.

// Thrown at anything unusual, which is then left to GDAL to read or to report.
struct NotPlain : std::exception {};

void require(bool condition) {
  if (!condition) throw NotPlain();
}

class LocalFile {
 public:
  explicit LocalFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    require(descriptor_ >= 0);
  }
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile() { close(descriptor_); }

  const char* read(std::size_t begin, std::size_t end, Buffer<char>& bytes) const {
    bytes.truncate(0);
    const std::size_t count = end - begin;
    char* const room = bytes.extend(count);
    for (std::size_t done = 0; done < count;) {  // One call reads at most 2 GB.
      const ssize_t more = pread(descriptor_, room + done, count - done, static_cast<off_t>(begin + done));
      require(more > 0);
      done += static_cast<std::size_t>(more);
    }
    return bytes.data();
  }

 private:
  int descriptor_;
};

// Consecutive records, which one thread reads with one call.
struct Batch {
  std::size_t first_record = 0, end_record = 0;
  std::size_t first_byte = 0, end_byte = 0;
};

// One part's vertices in a batch's bytes.
struct StoredPart {
  const char* bytes;
  std::size_t count;
};

struct Scratch {
  Buffer<char> bytes;
  std::vector<StoredPart> parts;
  std::vector<std::pair<std::size_t, std::size_t>> features;  // Record, and first entry of `parts`.
  std::size_t vertices = 0;
};

class PlainReader {
 public:
  PlainReader(const ReadJob& job, const std::string& shx_path) : job_(job), shp_(job.path) {
    Buffer<char> header;
    stored_type_ = little_endian(shp_.read(0, kShapeHeaderBytes, header) + kShapeTypeOffset);
    type_ = kept_shape_type(stored_type_, job.options.keep_zm);
    const Wanted wanted = job.options.wanted;
    require(type_ == kPointShape || type_ == kLineShape || type_ == kPolygonShape);
    require(type_ == kPointShape || wanted != Wanted::kPoints);
    // The check of rings names each polygon by an attribute.
    require(type_ == kPolygonShape ? !job.options.checks_rings : wanted != Wanted::kPolygons);
    const LocalFile shx(shx_path);
    all_records_ = (word_count_in_bytes(shx.read(0, kShapeHeaderBytes, header) + 24) - kShapeHeaderBytes) /
                   kIndexEntryBytes;
    first_record_ = job.range ? static_cast<std::size_t>(job.range->first) : 0;
    records_ = job.range ? static_cast<std::size_t>(job.range->end) - first_record_ : all_records_;
    const std::size_t first_entry = kShapeHeaderBytes + first_record_ * kIndexEntryBytes;
    shx.read(first_entry, first_entry + records_ * kIndexEntryBytes, index_);
    if (const auto dbf_path = find_sidecar(job.path, "dbf")) {
      dbf_layout_ = DbfLayout(dbf_.emplace(*dbf_path).read(0, kDbfHeaderBytes, header));
    }
    plan_batches();
  }

  RawLayer read() {
    // Room for the most there can be, so that no column moves while threads fill it.
    const std::size_t most_vertices =
        batches_.empty() ? 0 : (batches_.back().end_byte - batches_.front().first_byte) / sizeof(LonLat);
    vertices_.reserve(most_vertices);
    part_offsets_.reserve(records_ + 1);
    feature_offsets_.reserve(records_ + 1);
    fids_.reserve(records_);
    std::vector<VertexScan> scans(static_cast<std::size_t>(job_.threads));
    run_tasks(std::min(scans.size(), batches_.size()), job_.threads,
              [&](std::size_t worker) { work(scans[worker]); });
    return finish(scans);
  }

 private:
  const char* index_entry(std::size_t record) const {
    return index_.data() + (record - first_record_) * kIndexEntryBytes;
  }

  void plan_batches() {
    std::size_t previous_end = kShapeHeaderBytes;
    for (std::size_t record = first_record_; record < first_record_ + records_; ++record) {
      const std::size_t begin = word_count_in_bytes(index_entry(record));
      require(begin >= previous_end);
      previous_end = begin + kRecordHeaderBytes + word_count_in_bytes(index_entry(record) + 4);
      if (batches_.empty() || begin - batches_.back().first_byte >= kBatchBytes)
        batches_.push_back({record, 0, begin, 0});
      batches_.back().end_record = record + 1;
      batches_.back().end_byte = previous_end;
    }
    require(previous_end <= file_size(job_.path));
  }

  void require_no_deleted_record(const Batch& batch, Buffer<char>& bytes) const {
    if (!dbf_) return;
    const char* rows =
        dbf_->read(dbf_layout_.offset_of(batch.first_record), dbf_layout_.offset_of(batch.end_record), bytes);
    for (std::size_t offset = 0; offset < bytes.size(); offset += dbf_layout_.record_bytes)
      require(rows[offset] != '*');
  }

  // They follow the vertices, in a line after their range. M values may be left out.
  std::size_t z_bytes(std::size_t points) const {
    return stored_type_ == type_ + kWithZ ? sizeof(double) * (type_ == kPointShape ? points : points + 2) : 0;
  }

  void find_line_parts(const char* content, std::size_t length, Scratch& scratch) const {
    require(length >= kLineHeaderBytes);
    const std::size_t parts = little_endian(content + 36);
    const std::size_t points = little_endian(content + 40);
    const char* starts = content + kLineHeaderBytes;
    require(parts > 0 && kLineHeaderBytes + 4 * parts + sizeof(LonLat) * points + z_bytes(points) <= length &&
            little_endian(starts) == 0);
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = little_endian(starts + 4 * part);
      const std::size_t end = part + 1 < parts ? little_endian(starts + 4 * (part + 1)) : points;
      require(begin < end && end <= points);
      const char* const first = starts + 4 * parts + sizeof(LonLat) * begin;
      const bool is_closed =
          std::memcmp(first, first + sizeof(LonLat) * (end - begin - 1), sizeof(LonLat)) == 0;
      require(is_closed || type_ == kLineShape);
      scratch.parts.push_back({first, end - begin});
    }
    scratch.vertices += points;
  }

  void load(const Batch& batch, Scratch& scratch) const {
    require_no_deleted_record(batch, scratch.bytes);
    const char* bytes = shp_.read(batch.first_byte, batch.end_byte, scratch.bytes);
    scratch.parts.clear();
    scratch.features.clear();
    scratch.vertices = 0;
    for (std::size_t record = batch.first_record; record < batch.end_record; ++record) {
      const char* content =
          bytes + (word_count_in_bytes(index_entry(record)) - batch.first_byte) + kRecordHeaderBytes;
      const std::size_t length = word_count_in_bytes(index_entry(record) + 4);
      require(length >= 4);
      if (little_endian(content) == kNullShape) continue;
      require(little_endian(content) == stored_type_);
      scratch.features.emplace_back(record, scratch.parts.size());
      if (type_ != kPointShape) {
        find_line_parts(content, length, scratch);
      } else {
        require(length >= 4 + sizeof(LonLat) + z_bytes(1));
        LonLat point;
        std::memcpy(&point, content + 4, sizeof point);
        require(point != kAisNoPosition);
        scratch.parts.push_back({content + 4, 1});
        ++scratch.vertices;
      }
    }
  }

  // Batches take their room in the columns in turn, and then fill it side by side.
  void store(std::size_t batch, const Scratch& scratch, VertexScan& scan) {
    for (std::size_t turn = turn_; turn != batch; turn = turn_) {
      if (turn == kAbandoned) return;
      turn_.wait(turn);
    }
    std::size_t vertex = vertices_.size();
    const std::size_t part = part_offsets_.size();
    LonLat* vertices = vertices_.extend(scratch.vertices);
    // Nothing says how many parts there are, so this column may move, and is filled within the turn.
    std::int64_t* part_offsets = part_offsets_.extend(scratch.parts.size());
    std::size_t offset = vertex;
    for (const StoredPart& stored : scratch.parts)
      *part_offsets++ = static_cast<std::int64_t>(std::exchange(offset, offset + stored.count));
    std::int64_t* feature_offsets = feature_offsets_.extend(scratch.features.size());
    std::int64_t* fids = fids_.extend(scratch.features.size());
    turn_.compare_exchange_strong(batch, batch + 1);
    turn_.notify_all();

    for (const StoredPart& stored : scratch.parts) {
      std::memcpy(vertices, stored.bytes, stored.count * sizeof(LonLat));
      scan_part({vertices, stored.count}, type_ == kPolygonShape ? PartRole::kOuterRing : PartRole::kLine,
                vertex, AngleUnit::kDegrees, scan);
      vertices += stored.count;
      vertex += stored.count;
    }
    for (const auto& [record, first_part] : scratch.features) {
      *fids++ = static_cast<std::int64_t>(record);
      *feature_offsets++ = static_cast<std::int64_t>(part + first_part);
    }
  }

  void work(VertexScan& scan) {
    Scratch scratch;
    try {
      for (std::size_t batch = next_batch_++; batch < batches_.size() && turn_ != kAbandoned;
           batch = next_batch_++) {
        load(batches_[batch], scratch);
        store(batch, scratch, scan);
        job_.advance(1 / static_cast<double>(batches_.size()));
      }
    } catch (...) {
      turn_ = kAbandoned;
      turn_.notify_all();
      throw;
    }
  }

  RawLayer finish(const std::vector<VertexScan>& scans) {
    RawLayer raw;
    Layer& layer = raw.layer;
    const std::size_t parts = part_offsets_.size();
    part_offsets_.push_back(static_cast<std::int64_t>(vertices_.size()));
    feature_offsets_.push_back(static_cast<std::int64_t>(parts));
    layer.name = job_.name;
    layer.kind = type_ == kPointShape ? GeometryKind::kPoints : GeometryKind::kLines;
    raw.has_loose_rings = type_ == kPolygonShape;
    const PartRole of_lines = raw.has_loose_rings ? PartRole::kOuterRing : PartRole::kLine;
    layer.part_roles = make_column(parts, type_ == kPointShape ? PartRole::kPoint : of_lines);
    layer.vertices = vertices_.release();
    layer.part_offsets = part_offsets_.release();
    layer.fids = fids_.release();
    if (parts != layer.feature_count()) layer.feature_offsets = feature_offsets_.release();
    layer.omitted.without_geometry = static_cast<std::int64_t>(records_ - layer.feature_count());
    raw.end_fid = static_cast<std::int64_t>(all_records_);
    raw.scan = merge_scans(scans);
    return raw;
  }

  static constexpr std::size_t kAbandoned = SIZE_MAX;

  const ReadJob& job_;
  LocalFile shp_;
  std::optional<LocalFile> dbf_;
  DbfLayout dbf_layout_;
  Buffer<char> index_;
  std::size_t stored_type_ = 0, type_ = 0;
  std::size_t all_records_ = 0;
  std::size_t first_record_ = 0, records_ = 0;  // Those to read.
  std::vector<Batch> batches_;
  std::atomic<std::size_t> next_batch_ = 0;
  std::atomic<std::size_t> turn_ = 0;
  Buffer<LonLat> vertices_;
  Buffer<std::int64_t> part_offsets_, feature_offsets_, fids_;
};

}  // namespace

std::optional<RawLayer> read_plain_shapefile(const ReadJob& job) {
  if (needs_attributes(job.options) || job.path.starts_with("/vsi") ||
      std::endian::native != std::endian::little)
    return std::nullopt;
  try {
    return PlainReader(job, find_sidecar(job.path, "shx").value_or("")).read();
  } catch (const NotPlain&) {
    return std::nullopt;
  }
}

}  // namespace geoarc::io
