#include "kernels/executor/gpu.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

#include "geoarc/error.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

// The driver copies pageable memory on one thread, at a sixth of the bus's speed. Eight threads fill the bus.
constexpr int kMostStagingThreads = 8;
constexpr std::size_t kStagingBytes = std::size_t{2} << 20;

constexpr int kNoContext = -1;

// The runtime has no call that sets a thread's context without making one, or that takes it away. The
// driver's library is not linked, so that a program starts without it, but the runtime has loaded it once
// there is a Gpu.
template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

CUcontext current_context() {
  static auto* const get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  get(&context);
  return context;
}

// A failure shows in the next call of the runtime.
void set_context(CUcontext context) {
  static auto* const set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  set(context);
}

// A result may be freed on any thread.
template <cudaError_t (*kFree)(void*)>
void release(void* block, std::size_t /*bytes*/) {
  static auto* const ask = driver_function<decltype(cuPointerGetAttribute)>("cuPointerGetAttribute");
  CUcontext owner = nullptr;
  ask(static_cast<void*>(&owner), CU_POINTER_ATTRIBUTE_CONTEXT, reinterpret_cast<CUdeviceptr>(block));
  const BorrowedContext borrowed(owner);
  kFree(block);
}

template <cudaError_t (*kAllocate)(void**, std::size_t)>
void* try_to_allocate(std::size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = kAllocate(&block, bytes);
  if (status != cudaErrorMemoryAllocation) check_cuda(status, "allocating memory");
  cudaGetLastError();
  return status == cudaSuccess ? block : nullptr;
}

[[noreturn]] void refuse(const char* memory, std::size_t bytes) {
  throw GpuFull(std::string("out of ") + memory + " memory: no room for another " +
                std::to_string((bytes >> 20) + 1) + " MiB. Run this job on the CPU.");
}

Pool::Source device_memory() {
  return {.allocate = try_to_allocate<cudaMalloc>,
          .release = release<cudaFree>,
          .refuse = [](std::size_t bytes) { refuse("GPU", bytes); },
          .small_blocks = Pool::SmallBlocks::kCarved,
          .refuses_past_capacity = true};
}

// Before Linux 5.9, a write after fork() would part private pages from those that the GPU fills.
bool can_lock_private_pages() {
  utsname system{};
  uname(&system);
  return strverscmp(system.release, "5.9") >= 0;
}

// The driver faults in a block's pages on one thread: 66 ms for 200 MB. Locking huge pages that several
// threads have touched takes 10 ms.
void* map_and_lock(std::size_t bytes, int threads) {
  constexpr std::size_t kPageBytes = 4096;
  const int sharing = can_lock_private_pages() ? MAP_PRIVATE : MAP_SHARED;
  void* const block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  madvise(block, bytes, MADV_HUGEPAGE);
  run_jobs(std::min(threads, kMostStagingThreads), bytes / kStagingBytes, [&](std::size_t chunk, int) {
    for (std::size_t at = 0; at < kStagingBytes; at += kPageBytes)
      static_cast<volatile char*>(block)[chunk * kStagingBytes + at] = 0;
  });
  if (cudaHostRegister(block, bytes, cudaHostRegisterPortable) == cudaSuccess) return block;
  cudaGetLastError();
  munmap(block, bytes);
  return nullptr;
}

// Small blocks come from the driver, since kernels write to some, and only its addresses hold on every GPU.
Pool::Source page_locked_memory(int threads) {
  return {.allocate =
              [threads](std::size_t bytes) {
                return bytes <= kStagingBytes ? try_to_allocate<cudaMallocHost>(bytes)
                                              : map_and_lock(bytes, threads);
              },
          .release =
              [](void* block, std::size_t bytes) {
                if (bytes <= kStagingBytes) return release<cudaFreeHost>(block, bytes);
                release<cudaHostUnregister>(block, bytes);
                munmap(block, bytes);
              },
          .refuse = [](std::size_t bytes) { refuse("page-locked", bytes); },
          .small_blocks = Pool::SmallBlocks::kCarved,
          .refuses_past_capacity = false};
}

// The runtime has one error for a driver that is missing and for one that is too old.
std::string explain_driver() {
  int version = 0;  // 12040 for CUDA 12.4.
  cudaDriverGetVersion(&version);
  if (version == 0) return "there is no GPU to use: no NVIDIA driver is installed";
  constexpr int kMajor = CUDART_VERSION / 1000;
  const char* oldest = kMajor == 12 ? " (driver 525 or newer)" : kMajor == 13 ? " (driver 580 or newer)" : "";
  return "the NVIDIA driver is too old: it has CUDA " + std::to_string(version / 1000) + "." +
         std::to_string(version % 1000 / 10) + ", and this geoarc needs " + std::to_string(kMajor) + oldest +
         ". Update the driver, or build geoarc with an older CUDA";
}

int current_device() {
  int count = 0;
  int device = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) throw DeviceError(explain_driver());
  if (status == cudaErrorNoDevice) throw DeviceError("there is no GPU to use: the NVIDIA driver finds none");
  check_cuda(status, "looking for a GPU");
  check_cuda(cudaGetDevice(&device), "looking for a GPU");
  return device;
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "asking about the GPU");
  return value;
}

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "starting the GPU");
  return {event, [context = current_context()](cudaEvent_t done) {
            const BorrowedContext borrowed(context);
            cudaEventDestroy(done);
          }};
}

std::shared_ptr<CUstream_st> make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, flags), "starting the GPU");
  return {stream, [context = current_context()](cudaStream_t done) {
            const BorrowedContext borrowed(context);
            cudaStreamDestroy(done);
          }};
}

bool is_pageable(const void* address) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, address), "asking about an input array");
  return attributes.type == cudaMemoryTypeUnregistered;
}

}  // namespace

void check_cuda(int status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else the next launch would report it again.
  throw DeviceError(std::string("CUDA failed while ") + doing + ": " +
                    cudaGetErrorString(static_cast<cudaError_t>(status)));
}

BorrowedContext::BorrowedContext(CUctx_st* context) : is_borrowed_(current_context() == nullptr) {
  if (is_borrowed_) set_context(context);
}

BorrowedContext::~BorrowedContext() {
  if (is_borrowed_) set_context(nullptr);
}

std::string Gpu::find() {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, current_device()), "asking about the GPU");
  return properties.name;
}

std::size_t Gpu::free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking about the GPU");
  return free;
}

Gpu::Gpu(void* callers_stream, int host_threads)
    : device_(current_device()),
      host_threads_(host_threads),
      name_(find()),
      multiprocessors_(attribute(cudaDevAttrMultiProcessorCount, device_)),
      float_to_double_speed_(attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device_)),
      stream_(static_cast<cudaStream_t>(callers_stream)),
      device_pool_(std::make_shared<Pool>(device_memory())),
      page_locked_pool_(std::make_shared<Pool>(page_locked_memory(host_threads))) {
  if (stream_ == nullptr) {
    // It waits for the default stream, where a caller who names none is likely to have filled its arrays.
    own_stream_ = make_stream(cudaStreamDefault);
    stream_ = own_stream_.get();
  }
  side_stream_ = make_stream(cudaStreamNonBlocking);
  context_ = current_context();  // Making a stream has made it.
  handover_ = make_event();
  mailbox_ = page_locked_pool_->take(kMailboxBytes);
  counters_ = device_pool_->take(kCounters * sizeof(std::uint64_t));
  // This launch also shows, while the CPU can still be chosen, whether the build has code for this GPU.
  move_counters_to_mailbox();
  wait();
}

Gpu::~Gpu() {
  const BorrowedContext borrowed(context_);
  wait_ignoring_failure();
}

Gpu::SideStream::SideStream(Gpu& gpu) : gpu_(gpu), main_(gpu.stream_) {
  check_cuda(cudaEventRecord(gpu.handover_.get(), main_), "uploading");
  check_cuda(cudaStreamWaitEvent(gpu.side_stream_.get(), gpu.handover_.get()), "uploading");
  gpu.stream_ = gpu.side_stream_.get();
}

// A failure here stays with the device, and the next wait reports it.
Gpu::SideStream::~SideStream() {
  leave();
  cudaEventRecord(gpu_.handover_.get(), gpu_.side_stream_.get());
  cudaStreamWaitEvent(main_, gpu_.handover_.get());
}

int Gpu::make_current() const {
  // CUDA says that such a thread is on GPU 0, and going back there would make a context.
  if (current_context() == nullptr) {
    set_context(context_);
    return kNoContext;
  }
  int previous = 0;
  check_cuda(cudaGetDevice(&previous), "choosing the GPU");
  check_cuda(cudaSetDevice(device_), "choosing the GPU");
  return previous;
}

void Gpu::restore_current(int device) {
  if (device == kNoContext) return set_context(nullptr);
  cudaSetDevice(device);
}

void Gpu::upload(const void* from, std::size_t bytes, void* to) {
  if (bytes < 2 * kStagingBytes || host_threads_ == 1 || !is_pageable(from)) return copy(from, bytes, to);
  upload_pageable(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

// Each thread fills one of its two page-locked slots while the other is on its way.
void Gpu::upload_pageable(const char* from, std::size_t bytes, char* to) {
  const int threads = std::min(host_threads_, kMostStagingThreads);
  const std::size_t slots = 2 * static_cast<std::size_t>(threads);
  if (!staging_) staging_ = page_locked_pool_->take(slots * kStagingBytes);
  while (staging_free_.size() < slots) staging_free_.push_back(make_event());
  std::vector<std::size_t> turns(threads);
  run_jobs(threads, (bytes + kStagingBytes - 1) / kStagingBytes, [&](std::size_t chunk, int thread) {
    make_current();
    const std::size_t slot = 2 * static_cast<std::size_t>(thread) + turns[thread]++ % 2;
    const std::size_t offset = chunk * kStagingBytes;
    const std::size_t size = std::min(kStagingBytes, bytes - offset);
    char* const staged = static_cast<char*>(staging_.get()) + slot * kStagingBytes;
    check_cuda(cudaEventSynchronize(staging_free_[slot].get()), "uploading");
    std::memcpy(staged, from + offset, size);
    copy(staged, size, to + offset);
    check_cuda(cudaEventRecord(staging_free_[slot].get(), stream_), "uploading");
  });
}

void Gpu::copy(const void* from, std::size_t bytes, void* to) const {
  if (bytes != 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
}

void Gpu::wait() const { check_cuda(cudaStreamSynchronize(stream_), "running a kernel"); }

void Gpu::wait_ignoring_failure() const noexcept { cudaStreamSynchronize(stream_); }

void Gpu::check_launch() { check_cuda(cudaGetLastError(), "launching a kernel"); }

}  // namespace geoarc
