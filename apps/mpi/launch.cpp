#include "apps/mpi/launch.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>

#include "engine/src/table/bytes.h"
#include "engine/src/verbs/common/quantities.h"
#include "geoarc/engine.h"
#include "geoarc/error.h"
#include "geoarc/io/write.h"
#include "geoarc/memory.h"

namespace geoarc::mpi {
namespace {

constexpr const char* kVisibleGpus = "CUDA_VISIBLE_DEVICES";

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread looks at the environment yet.

// The value of the first of these variables that is set.
std::optional<std::string> variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return value;
  }
  return std::nullopt;
}

int number_in(std::initializer_list<const char*> names) {
  const std::string text = variable(names).value_or("");
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Without PMIx or PMI, the tasks of srun are separate jobs.
int launched_ranks() {
  const int ranks = number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  return ranks == 0 && variable({"PMIX_RANK"}) ? number_in({"SLURM_STEP_NUM_TASKS"}) : ranks;
}

// Before MPI starts, since some builds of it start CUDA. A number past the last GPU leaves none.
void choose_gpu() {
  const auto turn = static_cast<std::size_t>(number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}));
  const std::optional<std::string> visible = variable({kVisibleGpus});
  if (visible && visible->find(',') == std::string::npos) return;
  const std::vector<std::string> gpus =
      visible ? verbs::parse_list(*visible) : std::vector{std::to_string(turn)};
  setenv(kVisibleGpus, gpus[turn % gpus.size()].c_str(), 1);
}

// Unasked, mpirun binds each rank to one core or socket, which would leave the other cores idle.
void undo_default_binding() {
  const bool was_asked_for =
      variable({"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_rmaps_base_mapping_policy",
                "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_hwloc_base_cpu_list", "OMPI_MCA_orte_rankfile"})
          .has_value();
  cpu_set_t of_launcher;
  if (was_asked_for || !variable({"OMPI_MCA_orte_bound_at_launch"})) return;
  if (sched_getaffinity(getppid(), sizeof of_launcher, &of_launcher) == 0)
    sched_setaffinity(0, sizeof of_launcher, &of_launcher);
}

// A launcher lets MPI start once for each rank, and a second start ends in a page of internal errors. So the
// first leaves a mark in the launch's own folder, which the launcher removes.
void refuse_second_start() {
  const std::optional<std::string> folder = variable({"PMIX_SERVER_TMPDIR"});
  if (!folder) return;
  const std::string mark = fmt::format("{}/geoarc-{}-{}", *folder, variable({"PMIX_NAMESPACE"}).value_or(""),
                                       variable({"PMIX_RANK"}).value_or(""));
  if (mkdir(mark.c_str(), S_IRWXU) == 0 || errno != EEXIST) return;
  throw Error(
      "geoarc has run before in this launch, and MPI can start only once in each. Give each command an "
      "mpirun "
      "or srun of its own, or set GEOARC_MPI=off for those that each rank should run alone");
}

// Slurm then shows each task the GPUs that are meant for it, often all as number 0.
bool slurm_has_bound_gpus() {
  const auto binds = [](const char* name, const char* resource) {
    const std::string value = variable({name}).value_or("none");
    return value.find(resource) != std::string::npos && !value.ends_with("none");
  };
  return variable({"SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU"}) || binds("SLURM_GPU_BIND", "") ||
         binds("SLURM_TRES_BIND", "gpu") || binds("SLURM_TRES_PER_TASK", "gpu");
}

std::unique_ptr<Link> open_link() {
  refuse_second_start();
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&io::write_table), &library);
  const std::filesystem::path module =
      std::filesystem::path(library.dli_fname).replace_filename("libgeoarc_mpi.so");
  // Open MPI's own plug-ins look for its symbols.
  void* handle = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* open = handle != nullptr ? dlsym(handle, kOpenLink) : nullptr;
  if (open == nullptr) {
    throw Error(
        fmt::format("started as one of {} ranks, but without MPI: {}. Install Open MPI and build with "
                    "-DGEOARC_MPI=ON, or run "
                    "one process",
                    launched_ranks(), dlerror()));
  }
  std::unique_ptr<Link> link(reinterpret_cast<Link* (*)()>(open)());
  if (!link) throw Error("this MPI was built without support for threads");
  if (link->size() != launched_ranks()) {
    throw Error(
        fmt::format("started as one of {} ranks, but MPI finds {}. Use the launcher of the MPI that "
                    "geoarc was built with",
                    launched_ranks(), link->size()));
  }
  return link;
}

// NOLINTEND(concurrency-mt-unsafe)

// What a rank may use of its node.
struct Claim {
  cpu_set_t cores{};
  std::int64_t rank = 0;
  std::size_t gpu = 0;  // A hash of its name.
};

// A core that several ranks may use counts for each as that fraction of one.
int share_of_cores(const Claim& own, const std::vector<Claim>& claims) {
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_core = [core](const Claim& claim) { return CPU_ISSET(core, &claim.cores); };
    if (has_core(own)) share += 1 / static_cast<double>(std::ranges::count_if(claims, has_core));
  }
  constexpr double kRounding = 1e-6;
  return std::max(1, static_cast<int>(share + kRounding));
}

}  // namespace

bool is_one_of_several_ranks() { return launched_ranks() > 1 && variable({"GEOARC_MPI"}) != "off"; }

Launch start_rank() {
  choose_gpu();
  undo_default_binding();
  Launch launch{.link = open_link()};

  Claim own{.rank = launch.link->rank(),
            .gpu = std::hash<std::string>()(variable({kVisibleGpus}).value_or(""))};
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  std::vector<Claim> claims;
  for (const std::string& claim : launch.link->exchange_on_node(io::to_bytes(own)))
    claims.push_back(io::from_bytes<Claim>(claim));

  launch.threads = share_of_cores(own, claims);
  // A container's quota is for all its ranks, as its memory is.
  if (const int allowed = available_threads(); allowed < CPU_COUNT(&own.cores))
    launch.threads = std::clamp(allowed / static_cast<int>(claims.size()), 1, launch.threads);
  launch.gpu_is_taken =
      !slurm_has_bound_gpus() && std::ranges::find(claims, own.gpu, &Claim::gpu)->rank != own.rank;
  set_memory_cap(memory_cap() / claims.size());
  return launch;
}

}  // namespace geoarc::mpi
