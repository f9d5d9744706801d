#include "engine/src/table/arrow/import.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <cstring>

#include "engine/src/table/bytes.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

using Appender = std::function<void(const ArrowArray&, std::int64_t index, Field&)>;

ArrowMetadata read_metadata(const char* next) {
  const auto count = [&] {
    return static_cast<std::size_t>(from_bytes<std::int32_t>({std::exchange(next, next + 4), 4}));
  };
  const auto text = [&] {
    const std::size_t size = count();
    return std::string(std::exchange(next, next + size), size);
  };
  ArrowMetadata metadata;
  for (std::size_t pairs = next == nullptr ? 0 : count(); pairs > 0; --pairs) {
    std::string& value = metadata[text()];
    value = text();
  }
  return metadata;
}

bool holds_integers(std::string_view format) {
  return format.size() == 1 && std::string_view("cCsSiIlL").find(format) != std::string_view::npos;
}

std::int64_t integer_at(char format, const ArrowArray& array, std::int64_t index) {
  switch (format) {
    case 'c': return array.at<std::int8_t>(1, index);
    case 'C': return array.at<std::uint8_t>(1, index);
    case 's': return array.at<std::int16_t>(1, index);
    case 'S': return array.at<std::uint16_t>(1, index);
    case 'i': return array.at<std::int32_t>(1, index);
    case 'I': return array.at<std::uint32_t>(1, index);
    case 'L':
      if (array.at<std::int64_t>(1, index) < 0)
        throw InputError("a whole number is over 2^63. Make its column text");
      [[fallthrough]];
    default: return array.at<std::int64_t>(1, index);
  }
}

// Sets the field's type, and returns what appends a value that is not null.
Appender appender_for(const ArrowSchema& schema, Field& field) {
  const std::string_view format = schema.format;
  const auto as = [&](FieldType type, auto value_at) -> Appender {
    field.type = type;
    return [value_at](const ArrowArray& array, std::int64_t index, Field& to) {
      append_cell(to, value_at(array, index));
    };
  };
  using Array = const ArrowArray&;
  if (schema.dictionary != nullptr) {
    return [code = format[0], append = appender_for(*schema.dictionary, field)](
               Array array, std::int64_t index, Field& to) {
      const std::int64_t entry = integer_at(code, array, index);
      array.dictionary->is_null(entry) ? append_null(to) : append(*array.dictionary, entry, to);
    };
  }
  if (holds_integers(format))
    return as(FieldType::kInteger64,
              [code = format[0]](Array array, std::int64_t i) { return integer_at(code, array, i); });
  if (format == "b")
    return as(FieldType::kBoolean, [](Array array, std::int64_t i) { return array.bit(1, i); });
  if (format == "f")
    return as(FieldType::kReal, [](Array array, std::int64_t i) { return double{array.at<float>(1, i)}; });
  if (format == "g" || format == "n")
    return as(FieldType::kReal, [](Array array, std::int64_t i) { return array.at<double>(1, i); });
  if (is_one_of(format, {"u", "U", "vu"}))
    return as(FieldType::kText,
              [&schema](Array array, std::int64_t i) { return bytes_at(schema, array, i); });
  if (format == "tdD")
    return as(FieldType::kDateTime,
              [](Array array, std::int64_t i) { return 86400.0 * array.at<std::int32_t>(1, i); });
  if (format.starts_with("ts") || format == "tdm") {
    const auto per_second =
        static_cast<std::int64_t>(std::pow(1000, std::string_view("smun").find(format[2])));
    return as(FieldType::kDateTime, [per_second](Array array, std::int64_t i) {
      return seconds_from_ticks(array.at<std::int64_t>(1, i), per_second);
    });
  }
  if (int scale = 0, bits = 128;
      std::sscanf(schema.format, "d:%*d,%d,%d", &scale, &bits) >= 1 && bits == 128) {
    return as(FieldType::kReal, [divisor = std::pow(10.0, scale)](Array array, std::int64_t i) {
      return static_cast<double>(from_bytes<__int128_t>({array.at<std::array<char, 16>>(1, i).data(), 16})) /
             divisor;
    });
  }
  throw InputError(fmt::format("column {} has the Arrow type '{}'. Make it numbers, text or times",
                               in_quotes(field.name), format));
}

}  // namespace

ArrowTable::ArrowTable(ArrowArrayStream& stream) {
  const auto check = [&](int error) {
    const char* reason = error != 0 ? stream.get_last_error(&stream) : nullptr;
    if (error != 0)
      throw InputError(
          fmt::format("the Arrow stream failed: {}", reason != nullptr ? reason : std::strerror(error)));
  };
  check(stream.get_schema(&stream, schema_.get()));
  if (std::string_view(schema_->format) != "+s")
    throw InputError("the Arrow stream is a single column. Give a table");
  while (true) {
    const std::shared_ptr<ArrowArray> batch = make_arrow<ArrowArray>();
    check(stream.get_next(&stream, batch.get()));
    if (batch->release == nullptr) return;
    rows_ += static_cast<std::size_t>(batch->length);
    batches_.push_back(batch);
  }
}

std::vector<std::string> ArrowTable::names() const {
  std::vector<std::string> all;
  for (const ArrowSchema* column :
       std::span(schema_->children, static_cast<std::size_t>(schema_->n_children)))
    all.emplace_back(column->name != nullptr ? column->name : "");
  return all;
}

ArrowMetadata ArrowTable::metadata() const { return read_metadata(schema_->metadata); }

ArrowMetadata ArrowTable::metadata_of(std::size_t column) const {
  return read_metadata(schema_->children[column]->metadata);
}

bool ArrowTable::is_binary(std::size_t column) const {
  return is_one_of(schema_->children[column]->format, {"z", "Z", "vz"});
}

Field ArrowTable::field(std::size_t column) const {
  Field field{.name = names().at(column)};
  const Appender append = appender_for(*schema_->children[column], field);
  const bool is_void = std::string_view(schema_->children[column]->format) == "n";
  for_each_batch(column, [&](const ArrowArray& array, std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row)
      is_void || array.is_null(row) ? append_null(field) : append(array, row, field);
  });
  return field;
}

std::string_view bytes_at(const ArrowSchema& schema, const ArrowArray& array, std::int64_t index) {
  const auto between = [&]<class Offset>(Offset first, Offset end) {
    return std::string_view(static_cast<const char*>(array.buffers[2]) + first,
                            static_cast<std::size_t>(end - first));
  };
  if (schema.format[0] == 'u' || schema.format[0] == 'z')
    return between(array.at<std::int32_t>(1, index), array.at<std::int32_t>(1, index + 1));
  if (schema.format[0] != 'v')
    return between(array.at<std::int64_t>(1, index), array.at<std::int64_t>(1, index + 1));
  // A view is a size and then up to 12 bytes in place, or else a prefix, a buffer's number and an offset.
  const auto& view = array.at<std::array<std::int32_t, 4>>(1, index);
  const char* start = view[0] <= 12 ? reinterpret_cast<const char*>(&view[1])
                                    : static_cast<const char*>(array.buffers[2 + view[2]]) + view[3];
  return {start, static_cast<std::size_t>(view[0])};
}

}  // namespace geoarc::io
