// The options and outputs of a grid, for `bin` and `intersect --bin`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "geoarc/bin.h"
#include "job.h"
#include "options.h"

namespace geoarc::cli {

class GridOutput {
 public:
  // `cell_option` is the name of the option that takes the cell's side.
  void declare(Options& options, const std::string& cell_option, const std::string& cell_help);

  bool is_wanted() const { return cell_deg_.has_value(); }
  // For a verb whose grid is optional: throws if the grid's other options were given without it.
  void check_unwanted() const;

  // Checks the options, and calls job.read() with the overlays added. Requires is_wanted().
  void read(Job& job);
  const Grid& grid() const { return grid_.value(); }

  // The cells of all ranks, each of which adds its shares.
  Cells fill(Job& job, Binned binned, const std::function<void(Bins&, const Shares&)>& add) const;

  // `value_name` is the column that kValues added up.
  void write(Job& job, const Cells& cells, Binned binned, const std::string& value_name = "") const;

 private:
  std::string cell_option_;
  std::optional<double> cell_deg_;
  std::optional<Box> box_;
  bool per_km2_ = false;
  std::string shown_;
  std::vector<std::string> overlays_;
  std::size_t first_overlay_ = 0;  // Among the job's inputs.
  std::optional<Grid> grid_;
};

}  // namespace geoarc::cli
