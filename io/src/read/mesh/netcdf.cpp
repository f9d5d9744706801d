// netCDF-C gets a file's bytes, and never its name. So nothing can be taken for a URL. And a file that is cut
// short is an error, where reading it by name would give zeros.
#include "io/src/read/mesh/netcdf.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/mesh/read_mesh.h"
#include "engine/src/table/text.h"
#include "io/src/read/files.h"
#include "io/src/read/gdal/where.h"

namespace geoarc::io {
namespace {

// A plain file is mapped, since a mesh may be a small part of it.
Column<char> bytes_of(const ReadJob& job) {
  if (job.path.starts_with("/vsi")) return read_bytes(job, job.path).release();
  const std::size_t size = file_size(job.path).value_or(0);
  const int file = open(job.path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int error = errno;
  close(file);
  if (start == MAP_FAILED) job.fail("cannot be opened: " + std::generic_category().message(error) + ".");
  return {std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); }), size};
}

class NetcdfFile {
 public:
  explicit NetcdfFile(const ReadJob& job) : job_(job), bytes_(bytes_of(job)) {
    const std::unique_lock lock = lock_netcdf();
    static int opened = 0;  // HDF5 takes files of one name for one file.
    check(
        nc_open_mem(fmt::format("mesh-{}", ++opened).c_str(), NC_NOWRITE, bytes_.size(), bytes_.data(), &id_),
        "");
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() {
    const std::unique_lock lock = lock_netcdf();
    nc_close(id_);
  }

  bool has_attribute(const char* name) const {
    const std::unique_lock lock = lock_netcdf();
    return nc_inq_att(id_, NC_GLOBAL, name, nullptr, nullptr) == NC_NOERR;
  }

  Dataset dataset() const {
    const std::unique_lock lock = lock_netcdf();
    Dataset all{{}, [this](const Variable& variable, std::span<const std::size_t> counts, double* values) {
                  const std::unique_lock held = lock_netcdf();
                  const std::vector<std::size_t> starts(counts.size());
                  int id = 0;
                  check(nc_inq_varid(id_, variable.name.c_str(), &id), variable.name);
                  check(nc_get_vara_double(id_, id, starts.data(), counts.data(), values), variable.name);
                }};
    int count = 0;
    check(nc_inq_nvars(id_, &count), "");
    for (int id = 0; id < count; ++id) {
      if (std::optional<Variable> variable = describe(id)) all.variables.push_back(*std::move(variable));
    }
    return all;
  }

 private:
  using Name = std::array<char, NC_MAX_NAME + 1>;

  static bool is_number(nc_type type) { return type != NC_CHAR && type < NC_STRING; }

  void check(int status, const std::string& variable) const {
    if (status == NC_NOERR) return;
    job_.fail(fmt::format("is cut short or damaged{}{}. Copy or make it again.",
                          variable.empty() ? "" : " in the variable " + in_quotes(variable),
                          status > 0 ? "" : fmt::format(" ({})", nc_strerror(status))));
  }

  // Nothing for an array of text or of structures.
  std::optional<Variable> describe(int id) const {
    Name name{};
    nc_type type = NC_NAT;
    int rank = 0;
    int attributes = 0;
    std::array<int, NC_MAX_VAR_DIMS> dimensions{};
    check(nc_inq_var(id_, id, name.data(), &type, &rank, nullptr, &attributes), "");
    if (!is_number(type) && rank > 0) return std::nullopt;
    Variable variable{name.data(), {}, {}, type != NC_FLOAT && type != NC_DOUBLE, {}, {}};
    check(rank <= NC_MAX_VAR_DIMS ? nc_inq_vardimid(id_, id, dimensions.data()) : NC_EMAXDIMS, variable.name);
    for (const int dimension : std::span(dimensions).first(rank)) {
      check(nc_inq_dim(id_, dimension, name.data(), &variable.shape.emplace_back()), variable.name);
      variable.dimensions.emplace_back(name.data());
    }
    for (int attribute = 0; attribute < attributes; ++attribute) {
      check(nc_inq_attname(id_, id, attribute, name.data()), variable.name);
      check(add_attribute(id, name.data(), variable), variable.name);
    }
    return variable;
  }

  int add_attribute(int id, const char* name, Variable& variable) const {
    nc_type type = NC_NAT;
    std::size_t size = 0;
    if (const int status = nc_inq_att(id_, id, name, &type, &size); status != NC_NOERR || size == 0)
      return status;
    if (is_number(type))
      return nc_get_att_double(id_, id, name, (variable.numbers[name] = std::vector<double>(size)).data());
    if (type == NC_CHAR) {
      std::string text(size, '\0');
      const int status = nc_get_att_text(id_, id, name, text.data());
      variable.texts[name] = text.substr(0, text.find('\0'));
      return status;
    }
    if (type != NC_STRING) return NC_NOERR;
    std::vector<char*> texts(size);
    const int status = nc_get_att_string(id_, id, name, texts.data());
    for (const char* text : texts) variable.texts[name].append(text != nullptr ? text : "").append(" ");
    nc_free_string(size, texts.data());
    return status;
  }

  const ReadJob& job_;
  Column<char> bytes_;
  int id_ = -1;
};

SelectRows select_for(const ReadJob& job) {
  return [&job](const std::string& /*condition*/, std::span<const Field> fields, std::size_t rows) {
    std::vector<Condition::TestedColumn> columns;
    for (const Field& field : fields) columns.push_back({field.name, OFTReal});
    Condition condition(job, kWhere, columns);
    std::vector<std::uint8_t> selected(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < fields.size(); ++i)
        fields[i].is_null[row] != 0 ? condition.set_null(i) : condition.set(i, number_at(fields[i], row));
      selected[row] = condition.is_met(static_cast<std::int64_t>(row)) ? 1 : 0;
    }
    return selected;
  };
}

}  // namespace

std::unique_lock<std::mutex> lock_netcdf() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // HDF5 prints each failed look-up unless that is turned off, thread by thread, and netCDF-C does so only in
  // the first. Finding the function by name gives that of the very HDF5 which netCDF-C has loaded, if any.
  using SetErrorPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  static const auto set_printer = reinterpret_cast<SetErrorPrinter>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"));
  if (set_printer != nullptr) set_printer(0, nullptr, nullptr);
  return lock;
}

bool is_netcdf(std::string_view head) {
  return is_one_of(head.substr(0, 4), {"CDF\1", "CDF\2", "CDF\5", "\x89HDF"});
}

std::optional<RawLayer> read_netcdf(const ReadJob& job) {
  if (is_remote(job.path)) job.fail("is a netCDF file on the network. Download it first.");
  const NetcdfFile file(job);
  const Dataset dataset = file.dataset();
  const auto is_geometry = [](const Variable& variable) { return !variable.text("geometry_type").empty(); };
  if (file.has_attribute("featureType") || std::ranges::any_of(dataset.variables, is_geometry))
    return std::nullopt;
  return read_mesh(job, dataset, select_for(job));
}

RawLayer read_named_grid(const ReadJob& job) { return read_grid(job, job.path, select_for(job)); }

}  // namespace geoarc::io
