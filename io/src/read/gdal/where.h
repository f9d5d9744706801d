// The conditions of --where and --while.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/source/condition.h"
#include "io/src/gdal_session.h"

class OGRFeatureQuery;

namespace geoarc::io {

// Tests rows one at a time. It is never left to a driver, since some have another dialect of SQL.
class Condition {
 public:
  struct TestedColumn {
    std::string name;
    OGRFieldType type = OFTString;
    bool may_be_text = false;  // Its type is a guess, which gives way if the condition needs text.
  };

  // Throws InputError if the condition is not valid for these columns.
  Condition(const ReadJob& job, Clause clause, std::vector<TestedColumn> operands);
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
  bool compile(const std::vector<TestedColumn>& operands, unsigned guesses_as_text);

  const ReadJob& job_;
  const std::string& sql_;
  MissingValues missing_;
  std::vector<double> typed_numbers_;  // Those of --nodata and of the condition.
  bool uses_geometry_ = false;
  std::vector<std::string> lacked_;
  FeatureOwner row_;
  std::unique_ptr<OGRFeatureQuery> query_;
};

}  // namespace geoarc::io
