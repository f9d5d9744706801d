// Works out how a table is written, from its first lines.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "read/cells.h"
#include "read/column_names.h"
#include "read/piece.h"

namespace geoarc::io {

struct TableLayout {
  char delimiter = ',';  // A space stands for any run of spaces and tabs.
  char decimal_mark = '.';
  bool needs_whole_text = false;  // No coordinate of its first lines shows the mark.
  bool has_header = false;
  bool has_segments = false;       // Lines that start with '>' begin tracks, as in GMT.
  std::vector<std::string> names;  // One for each column; empty where a headerless table's has none.
  GeometryColumns geometry;
  std::size_t body = 0;             // The offset of the line after the header, or of the first row.
  std::vector<std::string> titles;  // The lines above, bar blank ones and comments.
  std::map<std::string, bool> has_named;
};

inline Axis axis_at(std::size_t geometry_index) {
  return geometry_index % 2 == 0 ? Axis::kLongitude : Axis::kLatitude;
}

// Whether a line that starts with '>' would begin a segment, and whether the text has such a line.
inline bool may_have_segments(const TableLayout& layout) {
  return layout.geometry.size() == 2 &&
         (!layout.has_header || layout.delimiter == ' ' || layout.delimiter == '\t');
}
inline bool has_segments(std::string_view text) {
  return text.starts_with('>') || text.find("\n>") != std::string_view::npos;
}

// The value of --oo ENCODING, or "".
std::string encoding_option(const FileJob& job);

// Whether this start of a table is all that find_layout() would look at, bar its searches for segments and
// for a late decimal mark.
bool settles_layout(std::string_view head);

// Throws InputError if the geometry's columns cannot be told. With a space as delimiter, it turns tabs into
// spaces.
TableLayout find_layout(const FileJob& job, std::span<char> text);

}  // namespace geoarc::io
