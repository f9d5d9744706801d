#include "io/src/read/gdal/where.h"

#include <cpl_string.h>
#include <ogr_feature.h>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// With either sign.
std::vector<double> numbers_in(std::string_view condition) {
  std::vector<double> numbers;
  const char* const end = condition.data() + condition.size();
  for (const char* at = condition.data(); at < end;) {
    double number = 0;
    const char* const after = is_digit(*at) || *at == '.' ? std::from_chars(at, end, number).ptr : at;
    if (after > at) numbers.insert(numbers.end(), {number, -number});
    at = std::max(after, at + 1);
  }
  return numbers;
}

bool is_among(const std::string& name, std::span<const Condition::TestedColumn> operands) {
  return std::ranges::any_of(operands, [&](const auto& operand) { return lower_case(operand.name) == name; });
}

}  // namespace

Condition::Condition(const ReadJob& job, Clause clause, std::vector<TestedColumn> operands)
    : job_(job),
      sql_(sql_of(job, clause)),
      missing_(job.options.nodata, '.'),
      typed_numbers_(numbers_in(sql_)) {
  typed_numbers_.insert(typed_numbers_.begin(), missing_.numbers().begin(), missing_.numbers().end());
  constexpr std::ptrdiff_t kMostGuesses = 12;
  const std::size_t own = operands.size();
  for (const std::string& name : names_in(sql_)) {
    uses_geometry_ |= is_of_geometry(name);
    if (job.lacked_columns[clause] != LackedColumns::kRefused && !is_built_in(name) &&
        !is_among(name, operands))
      operands.push_back({name, OFTInteger64, true});
  }
  // OGR SQL has no value without a type, so the guesses are varied until they suit the condition.
  GdalSession session;
  const unsigned ways =
      1U << std::min(std::ranges::count(operands, true, &TestedColumn::may_be_text), kMostGuesses);
  unsigned way = 0;
  while (way < ways && !compile(operands, way)) ++way;
  if (way == ways) session.check<InputError>(job.name + ": cannot apply " + as_option(job, clause), false);

  const CPLStringList used(query_->GetUsedFields());
  for (const TestedColumn& operand : std::span(operands).subspan(own)) {
    if (used.FindString(operand.name.c_str()) >= 0) lacked_.push_back(operand.name);
  }
}

Condition::~Condition() = default;

// Each bit of `guesses_as_text`, from the lowest, stands for an operand that may be text.
bool Condition::compile(const std::vector<TestedColumn>& operands, unsigned guesses_as_text) {
  OGRFeatureDefnH columns = OGR_FD_Create("rows");
  for (const TestedColumn& operand : operands) {
    const bool is_text = operand.may_be_text && (guesses_as_text & 1U) != 0;
    if (operand.may_be_text) guesses_as_text >>= 1U;
    const FieldDefinitionOwner column(
        OGR_Fld_Create(operand.name.c_str(), is_text ? OFTString : operand.type));
    OGR_FD_AddFieldDefn(columns, column.get());
  }
  query_ = std::make_unique<OGRFeatureQuery>();
  row_.reset(OGR_F_Create(columns));  // Which owns the columns.
  return query_->Compile(OGRFeatureDefn::FromHandle(columns), sql_.c_str()) == OGRERR_NONE;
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
    case OFTReal: {
      const double value = OGR_F_GetFieldAsDouble(feature, field);
      const bool is_float32 = OGR_Fld_GetSubType(OGR_F_GetFieldDefnRef(feature, field)) == OFSTFloat32;
      return set(operand, is_float32 ? as_typed(value, typed_numbers_) : value);
    }
    default: OGR_F_SetFieldRaw(row_.get(), static_cast<int>(operand), OGR_F_GetRawFieldRef(feature, field));
  }
}

bool Condition::is_met(std::int64_t fid, OGRGeometryH geometry) {
  OGR_F_SetFID(row_.get(), fid);
  if (uses_geometry_) OGR_F_SetGeometry(row_.get(), geometry);
  return query_->Evaluate(OGRFeature::FromHandle(row_.get())) != 0;
}

}  // namespace geoarc::io
