// Works out how a table is written, from its first lines.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/columns/column_names.h"
#include "engine/src/table/source/coordinate_columns.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

struct TableLayout {
  char delimiter = ',';  // A space stands for any run of spaces and tabs.
  char decimal_mark = '.';
  bool needs_whole_text = false;  // No coordinate of its first lines shows the mark.
  bool has_header = false;
  bool has_segments = false;       // Lines that start with '>' begin tracks, as in GMT.
  std::vector<std::string> names;  // One for each column; empty where a headerless table's has none.
  GeometryColumns geometry;
  CoordinateColumns coordinates;
  CellOrder position_order = CellOrder::kOpen;  // As the name of a column of positions has it.
  std::size_t body = 0;             // The offset of the line after the header, or of the first row.
  std::vector<std::string> titles;  // The lines above, bar blank ones and comments.
  std::map<std::string, bool> has_named;
};

// Whether a line that starts with '#' or '>' is a row all the same, with an id such as "#12" or a note such
// as ">10".
bool is_row_despite_mark(std::string_view line, const TableLayout& layout);

// Whether a line of the table's rows, which start at `body`, begins a segment.
bool has_segments(std::string_view text, std::size_t body, const TableLayout& layout);

// The value of --oo ENCODING, or "".
std::string encoding_option(const ReadJob& job);

// Whether this start of a table is all that find_layout() would look at, bar its searches for segments and
// for a late decimal mark.
bool settles_layout(std::string_view head);

// Throws InputError if the geometry's columns cannot be told. With a space as delimiter, it turns tabs into
// spaces.
TableLayout find_layout(const ReadJob& job, std::span<char> text);

}  // namespace geoarc::io
