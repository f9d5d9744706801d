#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>

#include "write/csv_text.h"
#include "write/sink.h"
#include "write/staging.h"
#include "write/stream.h"
#include "write/target.h"

namespace geoarc::io {
namespace {

// No exception may leave an OpenMP region. After the first, the remaining steps are skipped.
class FirstFailure {
 public:
  template <class Step>
  void attempt(const Step& step) noexcept {
    if (failed_) return;
    try {
      step();
    } catch (...) {
      if (!failed_.exchange(true)) exception_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr exception_;
};

class CsvSink final : public Sink {
 public:
  CsvSink(const Output& output, const Table& schema) : output_(output), style_(csv_style(output)) {
    style_.wkt = (style_.wkt || schema.wkt_in_csv) && schema.shape_type() != ShapeType::kNone;
    if (is_stream(output)) {
      stream_.emplace(output);
    } else {
      stream_.emplace(output, staging_.emplace(output).file());
    }
    std::vector<Heading> headings = schema.headings();
    // First, so that it keeps the name by which readers know it.
    if (style_.wkt) headings.insert(headings.begin(), {.name = "WKT", .type = FieldType::kText});
    std::vector<std::string> names = distinct_names(output, headings);
    if (style_.wkt) std::rotate(names.begin(), names.begin() + 1, names.end());
    stream_->write(CsvText(style_).header(names));
  }

  // Each thread formats a block and writes it in its turn, while the others format theirs.
  void write(const Table& batch, const WriteProgress& progress) override {
    const std::size_t block_rows = rows_per_block(batch, style_.wkt);
    const std::size_t blocks = (batch.rows() + block_rows - 1) / block_rows;
    FirstFailure failure;
#pragma omp parallel num_threads(thread_count(blocks))
    {
      Block block;
      CsvText formatter(style_);
#pragma omp for ordered schedule(dynamic)
      for (std::size_t index = 0; index < blocks; ++index) {
        const std::size_t first = index * block_rows;
        std::string_view text;
        failure.attempt([&] {
          batch.fill(first, std::min(block_rows, batch.rows() - first), style_.wkt, block);
          text = formatter.rows(batch, block);
        });
#pragma omp ordered
        failure.attempt([&] {
          stream_->write(text);
          if (progress) progress(static_cast<double>(index + 1) / static_cast<double>(blocks));
        });
      }
    }
    failure.rethrow();
  }

  void commit() override {
    stream_->close();
    if (staging_) staging_->commit();
  }

 private:
  int thread_count(std::size_t blocks) const {
    const int allowed = output_.threads > 0 ? output_.threads : omp_get_max_threads();
    return static_cast<int>(std::clamp<std::size_t>(blocks, 1, allowed));
  }

  const Output& output_;
  CsvStyle style_;
  std::optional<Staging> staging_;
  std::optional<Stream> stream_;
};

}  // namespace

std::unique_ptr<Sink> make_csv_sink(const Output& output, const Table& schema) {
  return std::make_unique<CsvSink>(output, schema);
}

}  // namespace geoarc::io
