// A result that is a grid of totals, as for bin and intersect --bin.
#pragma once

#include "engine/src/verbs/common/verb.h"
#include "geoarc/bin.h"

namespace geoarc::verbs {

enum class CellGeometry : std::uint8_t { kCentre, kPolygon };

class GridResult {
 public:
  // `cell_option` is the one that gives the side of a cell.
  void declare(Options& options, std::string_view cell_option, std::string_view cell_help);

  bool is_wanted() const { return cell_deg_.has_value(); }

  // Throws UsageError if only the other options were given.
  void check_unwanted(CellGeometry geometry) const;

  ResultForm prepare(CellGeometry geometry);

  // The same for every piece of the input.
  Bins& bins(const Inputs& inputs, Binned binned);

  // As in io::add_from().
  std::string to_bytes();
  void merge(std::string_view bytes);

  // Reports how many of `noun` there are, or what length and duration, and writes the cells. `value_name` is
  // for Binned::kValues.
  void finish(const Inputs& inputs, const char* noun, const std::string& value_name, Sink& sink);

 private:
  std::string_view cell_option_;
  std::optional<double> cell_deg_;
  std::optional<Box> box_;
  bool with_density_ = false, with_area_ = false;
  CellGeometry geometry_ = CellGeometry::kCentre;
  std::optional<Grid> grid_;
  std::optional<Bins> bins_;
  Binned binned_ = Binned::kCounts;
};

}  // namespace geoarc::verbs
