#include "read/where.h"

#include <cpl_string.h>
#include <ogr_feature.h>

#include "text.h"

namespace geoarc::io {
namespace {

bool is_name_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0; }

// The words that can be column names, in lower case.
std::vector<std::string> names_in(std::string_view condition) {
  std::vector<std::string> names;
  while (!condition.empty()) {
    const char first = condition.front();
    std::size_t length = 1;
    if (first == '\'' || first == '"') {
      length = std::min(condition.find(first, 1), condition.size() - 1) + 1;
      if (first == '"' && length > 1) names.push_back(lower_case(condition.substr(1, length - 2)));
    } else if (is_name_byte(first)) {
      while (length < condition.size() && is_name_byte(condition[length])) ++length;
      std::string word = lower_case(condition.substr(0, length));
      if (!is_digit(first) &&
          !is_one_of(word, {"and", "or", "not", "in", "is", "null", "like", "ilike", "between"})) {
        names.push_back(std::move(word));
      }
    }
    condition.remove_prefix(length);
  }
  return names;
}

bool is_of_geometry(const std::string& name) { return name.starts_with("ogr_"); }
bool is_built_in(const std::string& name) { return name == "fid" || is_of_geometry(name); }

bool is_among(const std::string& name, std::span<const Condition::Operand> operands) {
  return std::ranges::any_of(operands, [&](const auto& operand) { return lower_case(operand.name) == name; });
}

}  // namespace

std::optional<std::vector<std::size_t>> columns_in_condition(const FileJob& job,
                                                             std::span<const std::string> names) {
  if (job.options.where.empty()) return std::nullopt;
  const std::vector<std::string> mentioned = names_in(job.options.where);
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::find(mentioned, lower_case(names[column])) != mentioned.end()) columns.push_back(column);
  }
  const bool is_for_another_input = columns.empty() && !mentioned.empty() &&
                                    std::ranges::none_of(mentioned, is_built_in) &&
                                    job.lacked_columns != LackedColumns::kAllAreNull;
  if (is_for_another_input) return std::nullopt;
  return columns;
}

Condition::Condition(const FileJob& job, std::vector<Operand> operands)
    : job_(job), missing_(job.options.nodata, '.') {
  constexpr std::ptrdiff_t kMostGuesses = 12;
  const std::size_t own = operands.size();
  for (const std::string& name : names_in(job.options.where)) {
    uses_geometry_ |= is_of_geometry(name);
    if (job.lacked_columns != LackedColumns::kRefused && !is_built_in(name) && !is_among(name, operands))
      operands.push_back({name, OFTInteger64, true});
  }
  // OGR SQL has no value without a type, so the guesses are varied until they suit the condition.
  GdalSession session;
  const unsigned ways =
      1U << std::min(std::ranges::count(operands, true, &Operand::may_be_text), kMostGuesses);
  unsigned way = 0;
  while (way < ways && !compile(operands, way)) ++way;
  if (way == ways)
    session.check<InputError>(job.name + ": cannot apply --where " + in_quotes(job.options.where), false);

  const CPLStringList used(query_->GetUsedFields());
  for (const Operand& operand : std::span(operands).subspan(own)) {
    if (used.FindString(operand.name.c_str()) >= 0) lacked_.push_back(operand.name);
  }
}

Condition::~Condition() = default;

// Each bit of `guesses_as_text`, from the lowest, stands for an operand that may be text.
bool Condition::compile(const std::vector<Operand>& operands, unsigned guesses_as_text) {
  OGRFeatureDefnH columns = OGR_FD_Create("rows");
  for (const Operand& operand : operands) {
    const bool is_text = operand.may_be_text && (guesses_as_text & 1U) != 0;
    if (operand.may_be_text) guesses_as_text >>= 1U;
    const FieldDefinitionOwner column(
        OGR_Fld_Create(operand.name.c_str(), is_text ? OFTString : operand.type));
    OGR_FD_AddFieldDefn(columns, column.get());
  }
  query_ = std::make_unique<OGRFeatureQuery>();
  row_.reset(OGR_F_Create(columns));  // Which owns the columns.
  return query_->Compile(OGRFeatureDefn::FromHandle(columns), job_.options.where.c_str()) == OGRERR_NONE;
}

bool Condition::takes_as_text(std::size_t operand) const {
  return OGR_Fld_GetType(OGR_F_GetFieldDefnRef(row_.get(), static_cast<int>(operand))) == OFTString;
}

void Condition::set_null(std::size_t operand) { OGR_F_SetFieldNull(row_.get(), static_cast<int>(operand)); }

void Condition::set(std::size_t operand, std::int64_t value) {
  if (missing_.has_number(static_cast<double>(value))) return set_null(operand);
  OGR_F_SetFieldInteger64(row_.get(), static_cast<int>(operand), value);
}

void Condition::set(std::size_t operand, double value) {
  if (missing_.has_number(value)) return set_null(operand);
  OGR_F_SetFieldDouble(row_.get(), static_cast<int>(operand), value);
}

void Condition::set(std::size_t operand, std::string_view text) {
  const std::vector<std::string>& nodata = job_.options.nodata;
  if (std::ranges::find(nodata, text) != nodata.end()) return set_null(operand);
  OGR_F_SetFieldString(row_.get(), static_cast<int>(operand), std::string(text).c_str());
}

void Condition::set(std::size_t operand, OGRFeatureH feature, int field) {
  if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return set_null(operand);
  if (takes_as_text(operand)) return set(operand, std::string_view(OGR_F_GetFieldAsString(feature, field)));
  switch (OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field))) {
    case OFTInteger:
    case OFTInteger64:
      return set(operand, static_cast<std::int64_t>(OGR_F_GetFieldAsInteger64(feature, field)));
    case OFTReal: return set(operand, OGR_F_GetFieldAsDouble(feature, field));
    default: OGR_F_SetFieldRaw(row_.get(), static_cast<int>(operand), OGR_F_GetRawFieldRef(feature, field));
  }
}

bool Condition::is_met(std::int64_t fid, OGRGeometryH geometry) {
  OGR_F_SetFID(row_.get(), fid);
  if (uses_geometry_) OGR_F_SetGeometry(row_.get(), geometry);
  return query_->Evaluate(OGRFeature::FromHandle(row_.get())) != 0;
}

void note_condition(const FileJob& job, const Condition* condition, Piece& piece) {
  if (job.options.where.empty()) return;
  piece.is_filtered = condition != nullptr;
  piece.has_named["--where " + in_quotes(job.options.where)] = piece.is_filtered;
  if (condition != nullptr) {
    piece.lacked_in_where = condition->lacked();
  } else {
    piece.notice("has none of the columns in --where, so all its features were read.");
  }
}

}  // namespace geoarc::io
