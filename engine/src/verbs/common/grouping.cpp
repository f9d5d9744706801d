#include "engine/src/verbs/common/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::verbs {
namespace {

using io::Cell;

constexpr std::size_t kRowsPerBlock = 1024;

// Equal cells must give equal bytes, and -0 is 0.
Cell as_key(const Cell& cell) { return cell.value == Cell(0.0).value ? Cell(0.0) : cell; }

bool comes_before(const Cell& cell, const Cell& other) {
  const bool is_null = cell.value.index() == 0;
  return is_null != (other.value.index() == 0) ? !is_null : cell.value < other.value;
}

[[noreturn]] void refuse_unknown(const std::string& name, const Inputs& inputs, const io::Table& rows,
                                 bool takes_attributes) {
  std::vector<std::string> own;
  for (const io::Heading& heading : rows.headings()) {
    if (heading.attribute.empty()) own.push_back(heading.name);
  }
  std::string message =
      fmt::format("--by: there is no column {}. The result has {}{}", io::in_quotes(name),
                  io::quoted_list(own), takes_attributes ? "" : ", and no attributes of an input");
  for (const io::Layer* layer : {&inputs.a(), &inputs.b()}) {
    std::vector<std::string> names = layer->column_names;
    std::erase(names, "");
    if (takes_attributes && !names.empty())
      message += fmt::format("; {} has {}", layer->name, io::quoted_list(names));
    if (!inputs.has_b()) break;
  }
  throw UsageError(message);
}

// A row for a stretch of track has the attributes of one fix, whose group would get the whole stretch.
void require_one_value_per_track(const io::Layer& layer, const io::Field& field,
                                 const FeatureRange& features) {
  for (std::int64_t feature = features.first; feature < features.end; ++feature) {
    const std::int64_t first = layer.part_offsets[io::first_part(layer, feature)];
    const std::int64_t end = layer.part_offsets[io::first_part(layer, feature + 1)];
    for (std::int64_t fix = first + 1; fix < end; ++fix) {
      if (io::cell_of(field, fix).value == io::cell_of(field, first).value) continue;
      throw UsageError(
          fmt::format("--by: {0} changes along track '{1}'. To measure the arcs with one value, give --while "
                      "\"{0} = 'VALUE'\". "
                      "For each row with the value at its start, give --fields {0} in place of --by",
                      field.name, layer.track_ids[feature]));
    }
  }
}

bool has_own_column(const io::Table& rows, std::string_view name) {
  return std::ranges::any_of(rows.headings(), [&](const io::Heading& heading) {
    return heading.name == name && heading.attribute.empty();
  });
}

}  // namespace

Grouping::Grouping(std::vector<std::string> names, Settings& settings) : names_(std::move(names)) {
  for (std::size_t input = 0; input < settings.inputs.size(); ++input) {
    std::vector<std::string>& wanted = settings.inputs[input].fields_if_present;
    for (const std::string& name : names_) {
      wanted.push_back(name);
      const std::string prefix = io::lower_case(name.substr(0, 2));
      const bool is_its_side =
          (prefix == "a_" && input == 0) || (prefix == "b_" && input + 1 == settings.inputs.size());
      if (is_its_side) wanted.push_back(name.substr(2));
    }
  }
}

void Grouping::find_columns(const Inputs& inputs, const io::Table& rows) {
  const std::vector<io::Heading>& all = rows.headings();
  const auto columns_where = [&](const auto& matches) {
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < all.size(); ++column) {
      if (matches(all[column])) found.push_back(column);
    }
    return found;
  };
  for (const std::string& name : names_) {
    std::vector<std::size_t> found;
    for (const bool ignores_case : {false, true}) {
      for (const auto member : {&io::Heading::name, &io::Heading::attribute}) {
        if (!found.empty()) continue;
        found = columns_where([&](const io::Heading& heading) {
          return ignores_case ? io::lower_case(heading.*member) == io::lower_case(name)
                              : heading.*member == name;
        });
      }
    }
    if (found.empty()) {
      const bool has_fids =
          !columns_where([](const io::Heading& heading) { return heading.name.ends_with("fid"); }).empty();
      refuse_unknown(name, inputs, rows, has_fids);
    }
    if (all[found.front()].name != all[found.back()].name)
      throw UsageError(fmt::format("--by: {} could be {} or {}. Give one of those", io::in_quotes(name),
                                   all[found.front()].name, all[found.back()].name));
    columns_.push_back(found.front());
    headings_.push_back({name, all[found.front()].type});
  }
  for (const char* name : {"length", "duration", "area", "distance", "count"}) {
    const auto found = columns_where(
        [&](const io::Heading& heading) { return heading.name == name && heading.attribute.empty(); });
    if (found.empty() || std::ranges::count(columns_, found.front()) > 0) continue;
    columns_.push_back(found.front());
    if (all[found.front()].type == io::FieldType::kReal) headings_.push_back({name});
  }
  has_distance_ = headings_.size() > names_.size() && headings_.back().name == "distance";
}

Grouping::Group& Grouping::group_of(const std::string& key) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
  Group& group =
      groups_.emplace_back(Group{key, 0, std::vector<Aggregate>(headings_.size() - names_.size())});
  by_key_.emplace(group.key, &group);
  return group;
}

void Grouping::include(std::size_t index, double value, Group& group) const {
  Aggregate& aggregate = group.aggregates[index];
  const bool is_least = has_distance_ && index + 1 == group.aggregates.size();
  if (!is_least || aggregate.terms.empty()) return void(aggregate += value);
  aggregate.terms.front() = std::min(aggregate.terms.front(), value);
}

void Grouping::check_stretches(const io::Layer& layer, const ResultBatch& batch) const {
  const io::Table& rows = *batch.rows;
  const bool are_places = has_own_column(rows, "lon") || has_own_column(rows, "a_lon");
  if (!layer.has_fields_per_fix || are_places) return;
  for (const std::size_t column : std::span(columns_).first(names_.size())) {
    const io::Heading& heading = rows.headings()[column];
    const auto field = std::ranges::find(layer.fields, heading.attribute, &io::Field::name);
    if (!heading.attribute.empty() && field != layer.fields.end() && heading.name != "b_" + heading.attribute)
      require_one_value_per_track(layer, *field, batch.features);
  }
}

void Grouping::add(const Inputs& inputs, const ResultBatch& batch) {
  const io::Table& rows = *batch.rows;
  if (headings_.empty()) find_columns(inputs, rows);
  check_stretches(inputs.a(), batch);
  io::Table chosen(rows.rows());
  chosen.add_columns_of(rows, columns_);
  io::Block block;
  std::string key;
  Group* group = nullptr;
  for (std::size_t first = 0; first < rows.rows(); first += kRowsPerBlock) {
    chosen.fill(first, std::min(kRowsPerBlock, rows.rows() - first), false, block);
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::span<const Cell> cells = block.row(row);
      key.clear();
      for (const Cell& cell : cells.first(names_.size())) io::pack(key, as_key(cell).value);
      if (group == nullptr || group->key != key) group = &group_of(key);
      group->count += cells.size() > headings_.size() ? std::get<std::int64_t>(cells.back().value) : 1;
      for (std::size_t index = 0; index < group->aggregates.size(); ++index) {
        if (const double* value = std::get_if<double>(&cells[names_.size() + index].value))
          include(index, *value, *group);
      }
    }
  }
}

void Grouping::merge(std::string_view bytes) {
  for (const Group& more : io::from_bytes<std::deque<Group>>(bytes)) {
    Group& group = group_of(more.key);
    group.count += more.count;
    for (std::size_t index = 0; index < more.aggregates.size(); ++index) {
      for (const double term : more.aggregates[index].terms) include(index, term, group);
    }
  }
}

io::Table Grouping::table(const Inputs& inputs) const {
  io::Table table = inputs.table(groups_.size());
  std::vector<std::vector<Cell>> rows;
  for (const Group& group : groups_) {
    std::vector<Cell>& cells = rows.emplace_back(names_.size());
    io::ByteReader key(table.keep(group.key));
    for (Cell& cell : cells) io::unpack(key, cell.value);
    cells.emplace_back(group.count);
    for (const Aggregate& aggregate : group.aggregates) cells.emplace_back(aggregate.value());
  }
  std::ranges::sort(rows, [](const auto& row, const auto& other) {
    return std::ranges::lexicographical_compare(row, other, comes_before);
  });
  std::vector<io::Heading> headings = headings_;
  headings.insert(headings.begin() + std::ssize(names_), {"count", io::FieldType::kInteger64});
  table.add_group(headings, [&sorted = table.keep(std::move(rows))](std::size_t row, Cell* cells) {
    std::ranges::copy(sorted[row], cells);
  });
  return table;
}

}  // namespace geoarc::verbs
