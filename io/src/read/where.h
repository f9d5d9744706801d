// The condition of --where.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gdal_session.h"
#include "read/cells.h"
#include "read/piece.h"

class OGRFeatureQuery;

namespace geoarc::io {

// The columns that the condition mentions. Nothing if there is no condition, or if it speaks only of columns
// that this input lacks: it is then meant for another.
std::optional<std::vector<std::size_t>> columns_in_condition(const FileJob& job,
                                                             std::span<const std::string> names);

// Tests rows one at a time. It is never left to a driver, since some have another dialect of SQL.
class Condition {
 public:
  struct Operand {
    std::string name;
    OGRFieldType type = OFTString;
    bool may_be_text = false;  // Its type is a guess, which gives way if the condition needs text.
  };

  // Throws InputError if the condition is not valid for these columns.
  Condition(const FileJob& job, std::vector<Operand> operands);
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition();

  bool takes_as_text(std::size_t operand) const;

  // These fill in the row to test. A --nodata value is null.
  void set_null(std::size_t operand);
  void set(std::size_t operand, std::int64_t value);
  void set(std::size_t operand, double value);
  void set(std::size_t operand, std::string_view text);
  void set(std::size_t operand, OGRFeatureH feature, int field);

  bool is_met(std::int64_t fid, OGRGeometryH geometry = nullptr);

  // The columns that it uses and the file lacks.
  const std::vector<std::string>& lacked() const { return lacked_; }

 private:
  bool compile(const std::vector<Operand>& operands, unsigned guesses_as_text);

  const FileJob& job_;
  MissingValues missing_;
  bool uses_geometry_ = false;
  std::vector<std::string> lacked_;
  FeatureOwner row_;
  std::unique_ptr<OGRFeatureQuery> query_;
};

// `condition` is null if it was not applied.
void note_condition(const FileJob& job, const Condition* condition, Piece& piece);

}  // namespace geoarc::io
