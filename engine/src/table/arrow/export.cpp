#include "engine/src/table/arrow/export.h"

#include <algorithm>
#include <cerrno>

#include "engine/src/table/bytes.h"
#include "engine/src/table/columns/distinct_names.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/columns/whole_columns.h"

namespace geoarc::io {
namespace {

// What an exported schema or array points to. A consumer may take a child away, and release it later.
template <class Structure>
struct Owned {
  std::vector<std::shared_ptr<const void>> kept;
  std::vector<const void*> buffers;
  std::vector<Structure*> children;

  template <class Container>
  auto* keep(Container elements) {
    const auto held = std::make_shared<Container>(std::move(elements));
    kept.push_back(held);
    return held->data();
  }

  Structure& add_child() {
    const std::shared_ptr<Structure> child = make_arrow<Structure>();
    kept.push_back(child);
    return *children.emplace_back(child.get());
  }

  void hand_to(Structure& structure) && {
    auto* const owned = new Owned(std::move(*this));
    structure.n_children = std::ssize(owned->children);
    structure.children = owned->children.data();
    structure.private_data = owned;
    structure.release = [](Structure* released) {
      delete static_cast<Owned*>(released->private_data);
      released->release = nullptr;
    };
  }
};

const char* format_of(FieldType type) {
  if (type == FieldType::kBoolean) return "b";
  if (type < FieldType::kReal) return "l";
  return type == FieldType::kReal ? "g" : type == FieldType::kDateTime ? "tsu:UTC" : "U";
}

void export_column_type(const std::string& name, const char* format, const std::vector<std::string>& metadata,
                        ArrowSchema& schema) {
  constexpr std::int64_t kNullable = 2;
  std::string bytes = to_bytes(static_cast<std::int32_t>(metadata.size() / 2));
  for (const std::string& text : metadata) bytes += to_bytes(static_cast<std::int32_t>(text.size())) + text;
  Owned<ArrowSchema> owned;
  schema = {.format = format, .name = owned.keep(name), .metadata = owned.keep(bytes), .flags = kNullable};
  std::move(owned).hand_to(schema);
}

template <class IsSet>
std::vector<std::uint8_t> bitmap(std::size_t count, const IsSet& is_set) {
  std::vector<std::uint8_t> bits(count / 8 + 1);
  for (std::size_t index = 0; index < count; ++index)
    bits[index / 8] |= (is_set(index) ? 1U : 0U) << index % 8;
  return bits;
}

void export_field(Field field, ArrowArray& array) {
  const std::size_t rows = field.is_null.size();
  Owned<ArrowArray> owned;
  array.length = static_cast<std::int64_t>(rows);
  array.null_count = std::ranges::count(field.is_null, 1);
  owned.buffers = {array.null_count == 0
                       ? nullptr
                       : owned.keep(bitmap(rows, [&](std::size_t row) { return field.is_null[row] == 0; }))};
  if (field.type == FieldType::kBoolean) {
    owned.buffers.push_back(
        owned.keep(bitmap(rows, [&](std::size_t row) { return field.integers[row] != 0; })));
  } else if (field.type == FieldType::kReal) {
    owned.buffers.push_back(owned.keep(std::move(field.reals)));
  } else if (field.type < FieldType::kReal || field.type == FieldType::kDateTime) {
    owned.buffers.push_back(
        owned.keep(field.type == FieldType::kDateTime ? microseconds_of(field) : std::move(field.integers)));
  } else {
    std::vector<std::int64_t> offsets(rows + 1);
    for (std::size_t row = 0; row < rows; ++row)
      offsets[row + 1] = offsets[row] + std::ssize(field.texts[row]);
    owned.buffers.insert(owned.buffers.end(),
                         {owned.keep(std::move(offsets)), owned.keep(std::string(field.texts.joined()))});
  }
  array.n_buffers = std::ssize(owned.buffers);
  array.buffers = owned.buffers.data();
  std::move(owned).hand_to(array);
}

struct Exporter {
  void get_schema(ArrowSchema& schema) const {
    Owned<ArrowSchema> owned;
    const std::vector<std::string> names = distinct_names(table.headings());
    for (std::size_t column = 0; column < names.size(); ++column)
      export_column_type(names[column], format_of(table.headings()[column].type), {}, owned.add_child());
    if (table.shape_type() != ShapeType::kNone)
      export_column_type(unused_name("geometry", names), "Z",
                         {"ARROW:extension:name", "geoarrow.wkb", "ARROW:extension:metadata", geometry_json},
                         owned.add_child());
    schema = {.format = "+s", .name = ""};
    std::move(owned).hand_to(schema);
  }

  void get_next(ArrowArray& array) {
    array = {};
    if (std::exchange(is_done, true)) return;
    Owned<ArrowArray> owned;
    for (const Table::Group& group : table.groups()) {
      for (Field& field : to_fields(table, group, threads)) export_field(std::move(field), owned.add_child());
    }
    if (table.shape_type() != ShapeType::kNone) export_field(to_wkb(table, threads), owned.add_child());
    owned.buffers = {nullptr};
    array = {
        .length = static_cast<std::int64_t>(table.rows()), .n_buffers = 1, .buffers = owned.buffers.data()};
    std::move(owned).hand_to(array);
  }

  Table table;
  std::string geometry_json;
  std::shared_ptr<const void> owner;
  int threads;
  bool is_done = false;
  std::string error{};
};

// No exception may pass into the consumer's code.
template <auto kMember, class Structure>
int call(ArrowArrayStream* stream, Structure* out) {
  auto& exporter = *static_cast<Exporter*>(stream->private_data);
  try {
    (exporter.*kMember)(*out);
    return 0;
  } catch (const std::exception& failure) {
    exporter.error = failure.what();
    return EIO;
  }
}

}  // namespace

void export_arrow(Table table, std::string geometry_json, std::shared_ptr<const void> owner, int threads,
                  ArrowArrayStream& stream) {
  stream = {
      .get_schema = call<&Exporter::get_schema>,
      .get_next = call<&Exporter::get_next>,
      .get_last_error =
          [](ArrowArrayStream* failed) {
            return static_cast<Exporter*>(failed->private_data)->error.c_str();
          },
      .release =
          [](ArrowArrayStream* released) {
            delete static_cast<Exporter*>(released->private_data);
            released->release = nullptr;
          },
      .private_data = new Exporter{std::move(table), std::move(geometry_json), std::move(owner), threads}};
}

}  // namespace geoarc::io
