#include "engine/src/table/columns/whole_columns.h"

#include <algorithm>
#include <cmath>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/cell_text.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/columns/well_known.h"
#include "engine/src/table/tasks.h"
#include "geoarc/densify.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kRowsPerBlock = 512;
constexpr std::size_t kRowsPerTask = 32'768;  // Enough to repay starting a thread.

// Calls fill(begin, end, texts) for ranges of rows on all threads. Each appends text to its own, which are
// joined here.
template <class Fill>
void fill_in_tasks(std::vector<Field>& fields, std::size_t rows, std::size_t rows_per_task, int threads,
                   const Fill& fill) {
  std::vector<std::vector<Texts>> texts(rows / rows_per_task + 1, std::vector<Texts>(fields.size()));
  run_ranges(rows, rows_per_task, threads,
             [&](std::size_t begin, std::size_t end) { fill(begin, end, texts[begin / rows_per_task]); });
  for (std::vector<Texts>& of_task : texts) {
    for (std::size_t column = 0; column < fields.size(); ++column)
      fields[column].texts.append(std::exchange(of_task[column], {}));
  }
}

// Takes every `stride`th cell, for the rows from `first_row` on.
void store(std::span<const Cell> cells, std::size_t stride, std::size_t first_row, Field& field,
           Texts& texts) {
  const auto store_as = [&]<class T>(T null, auto put) {
    std::uint8_t* is_null = field.is_null.data() + first_row;
    for (std::size_t index = 0; index < cells.size(); index += stride) {
      const T* value = std::get_if<T>(&cells[index].value);
      *is_null++ = value == nullptr ? 1 : 0;
      put(value == nullptr ? null : *value);
    }
  };
  if (field.type < FieldType::kReal) {
    store_as(std::int64_t{0},
             [out = field.integers.data() + first_row](std::int64_t value) mutable { *out++ = value; });
  } else if (!field.reals.empty()) {
    store_as(kMissing, [out = field.reals.data() + first_row](double value) mutable { *out++ = value; });
  } else {
    store_as(std::string_view(), [&](std::string_view text) { texts.push_back(text); });
  }
}

// Tables end to end.
struct Batches {
  std::vector<Table> tables;
  std::vector<std::size_t> first_rows{0};

  // Calls visit(table, its first row, how many, how many came before) for these rows.
  template <class Visit>
  void for_each(std::size_t first, std::size_t rows, const Visit& visit) const {
    for (std::size_t done = 0, count = 0; done < rows; done += count) {
      const auto end = std::ranges::upper_bound(first_rows, first + done);
      count = std::min(rows - done, *end - first - done);
      visit(tables[end - first_rows.begin() - 1], first + done - end[-1], count, done);
    }
  }
};

}  // namespace

Table concatenate(std::vector<Table> tables) {
  if (tables.size() == 1) return std::move(tables.front());
  Batches joined{std::move(tables)};
  for (const Table& table : joined.tables)
    joined.first_rows.push_back(joined.first_rows.back() + table.rows());
  Table all = joined.tables.front().without_columns(joined.first_rows.back());
  const Batches& batches = all.keep(std::move(joined));
  const Table& model = batches.tables.front();
  for (std::size_t index = 0; index < model.groups().size(); ++index) {
    Table::Group group = model.groups()[index];
    group.fill = [&batches, index](std::size_t first_row, std::size_t rows, Cell* cells, std::size_t stride) {
      batches.for_each(first_row, rows,
                       [&](const Table& table, std::size_t first, std::size_t count, std::size_t done) {
                         table.groups()[index].fill(first, count, cells + done * stride, stride);
                       });
    };
    group.reals.reset();
    group.codes = make_column<std::uint8_t>(group.choices.empty() ? 0 : all.rows());
    for (std::size_t batch = 0; batch < batches.tables.size() && !group.choices.empty(); ++batch)
      std::ranges::copy(batches.tables[batch].groups()[index].codes,
                        group.codes.data() + batches.first_rows[batch]);
    const auto headings = std::span(model.headings()).subspan(group.first_column, group.width);
    all.add_group({headings.begin(), headings.end()}, std::move(group));
  }
  if (model.shape_type() == ShapeType::kNone) return all;
  all.set_shape_blocks(model.shape_type(), [&batches](std::size_t first_row, std::span<Shape> shapes) {
    batches.for_each(first_row, shapes.size(),
                     [&](const Table& table, std::size_t first, std::size_t count, std::size_t done) {
                       table.shape_filler()(first, shapes.subspan(done, count));
                     });
  });
  return all;
}

std::vector<Field> to_fields(const Table& table, const Table::Group& group, int threads) {
  std::vector<Field> fields;
  for (const Heading& heading : std::span(table.headings()).subspan(group.first_column, group.width)) {
    Field& field = fields.emplace_back(Field{.name = heading.name, .type = heading.type});
    field.is_null.resize(table.rows());
    if (field.type < FieldType::kReal) field.integers.resize(table.rows());
    if (field.type == FieldType::kReal || field.type == FieldType::kDateTime)
      field.reals.resize(table.rows());
  }
  fill_in_tasks(fields, table.rows(), kRowsPerTask, threads,
                [&](std::size_t begin, std::size_t end, std::vector<Texts>& texts) {
                  std::vector<Cell> cells;
                  for (std::size_t count = 0; begin < end; begin += count) {
                    count = std::min(kRowsPerBlock, end - begin);
                    cells.assign(count * group.width, Cell());
                    group.fill(begin, count, cells.data(), group.width);
                    for (std::size_t column = 0; column < group.width; ++column)
                      store(std::span(cells).subspan(column), group.width, begin, fields[column],
                            texts[column]);
                  }
                });
  return fields;
}

Field to_wkb(const Table& table, int threads) {
  std::vector<Field> fields(1);
  fields[0].is_null.resize(table.rows());
  fill_in_tasks(fields, table.rows(), 8 * kRowsPerBlock, threads,
                [&](std::size_t begin, std::size_t end, std::vector<Texts>& texts) {
                  std::vector<Shape> shapes;
                  std::string wkb;
                  while (begin < end) {
                    table.fill_shapes(begin, std::min(kRowsPerBlock, end - begin), shapes);
                    for (const Shape& shape : shapes) {
                      wkb.clear();
                      if (!shape.parts.empty()) encode_wkb(shape, ShapeType::kNone, wkb);
                      fields[0].is_null[begin++] = wkb.empty() ? 1 : 0;
                      texts[0].push_back(wkb);
                    }
                  }
                });
  return std::move(fields[0]);
}

Column<LonLat> to_points(const Table& table, int threads) {
  Column<LonLat> points = make_column<LonLat>(table.rows());
  run_ranges(table.rows(), kRowsPerTask, threads, [&](std::size_t begin, std::size_t end) {
    for (std::vector<Shape> shapes; begin < end;) {
      table.fill_shapes(begin, std::min(kRowsPerBlock, end - begin), shapes);
      for (const Shape& shape : shapes)
        points[begin++] = shape.vertices.empty() ? LonLat{NAN, NAN} : shape.vertices.front();
    }
  });
  return points;
}

Layer to_shapes(const Table& table) {
  Layer layer;
  if (const Densified* dense = table.all_shapes) {
    const auto in_place = [owner = std::make_shared<Table>(table)]<class T>(const std::vector<T>& array) {
      return Column<T>(std::shared_ptr<void>(owner, const_cast<T*>(array.data())), array.size());
    };
    layer.vertices = in_place(dense->vertices);
    layer.part_offsets = in_place(dense->part_offsets);
    layer.feature_offsets = in_place(dense->feature_offsets);
    layer.part_roles = make_column(dense->part_offsets.size() - 1,
                                   dense->polygon_offsets.empty() ? PartRole::kLine : PartRole::kInnerRing);
    for (std::size_t polygon = 0; polygon + 1 < dense->polygon_offsets.size(); ++polygon)
      layer.part_roles[dense->polygon_offsets[polygon]] = PartRole::kOuterRing;
    return layer;
  }
  Buffer<LonLat> vertices;
  Buffer<std::int64_t> part_offsets;
  Buffer<PartRole> roles;
  layer.feature_offsets = make_column<std::int64_t>(table.rows() + 1, 0);
  part_offsets.push_back(0);
  std::vector<Shape> shapes;
  for (std::size_t row = 0; row < table.rows();) {
    table.fill_shapes(row, std::min(kRowsPerBlock, table.rows() - row), shapes);
    for (const Shape& shape : shapes) {
      for (const Shape::Part& part : shape.parts) {
        part_offsets.push_back(static_cast<std::int64_t>(vertices.size() + part.end));
        roles.push_back(part.role);
      }
      vertices.append(shape.vertices);
      layer.feature_offsets[++row] = static_cast<std::int64_t>(roles.size());
    }
  }
  layer.vertices = vertices.release();
  layer.part_offsets = part_offsets.release();
  layer.part_roles = roles.release();
  return layer;
}

BigVector<std::int64_t> microseconds_of(const Field& times) {
  BigVector<std::int64_t> ticks(times.reals.size());
  std::ranges::transform(times.reals, ticks.begin(), [](double seconds) {
    return std::abs(seconds) < 9e12 ? to_microseconds(seconds) : INT64_MIN;
  });
  return ticks;
}

}  // namespace geoarc::io
