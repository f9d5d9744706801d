#include "kernels/executor/gpu.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>

#include "geoarc/error.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

// The driver copies pageable memory on one thread, at a sixth of the bus's speed. Eight threads fill the bus.
constexpr int kMostStagingThreads = 8;
constexpr std::size_t kStagingBytes = std::size_t{2} << 20;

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

constexpr Pool::Source kDeviceMemory{.allocate = try_to_allocate<cudaMalloc>,
                                     .release = [](void* block, std::size_t) { cudaFree(block); },
                                     .refuse = [](std::size_t bytes) { refuse("GPU", bytes); },
                                     .small_blocks = Pool::SmallBlocks::kCarved,
                                     .refuses_past_capacity = true};

constexpr Pool::Source kPageLockedMemory{.allocate = try_to_allocate<cudaMallocHost>,
                                         .release = [](void* block, std::size_t) { cudaFreeHost(block); },
                                         .refuse = [](std::size_t bytes) { refuse("page-locked", bytes); },
                                         .small_blocks = Pool::SmallBlocks::kCarved,
                                         .refuses_past_capacity = false};

int current_device() {
  int count = 0;
  int device = 0;
  check_cuda(cudaGetDeviceCount(&count), "looking for a GPU");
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
  return {event, cudaEventDestroy};
}

std::shared_ptr<CUstream_st> make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, flags), "starting the GPU");
  return {stream, cudaStreamDestroy};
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
      device_pool_(std::make_shared<Pool>(kDeviceMemory)),
      page_locked_pool_(std::make_shared<Pool>(kPageLockedMemory)) {
  if (stream_ == nullptr) {
    // It waits for the default stream, where a caller who names none is likely to have filled its arrays.
    own_stream_ = make_stream(cudaStreamDefault);
    stream_ = own_stream_.get();
  }
  side_stream_ = make_stream(cudaStreamNonBlocking);
  handover_ = make_event();
  mailbox_ = page_locked_pool_->take(kMailboxBytes);
  // One launch shows now, while the CPU can still be chosen, whether the build has code for this GPU.
  const std::shared_ptr<void> probe = device_pool_->take(sizeof(std::uint64_t));
  clear(probe.get(), sizeof(std::uint64_t));
  exclusive_scan(static_cast<std::uint64_t*>(probe.get()), 1);
  wait();
}

Gpu::~Gpu() { wait_ignoring_failure(); }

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
  int previous = 0;
  check_cuda(cudaGetDevice(&previous), "choosing the GPU");
  check_cuda(cudaSetDevice(device_), "choosing the GPU");
  return previous;
}

void Gpu::restore_current(int device) { cudaSetDevice(device); }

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

void Gpu::clear(void* to, std::size_t bytes) const {
  check_cuda(cudaMemsetAsync(to, 0, bytes, stream_), "clearing memory");
}

void Gpu::wait() const { check_cuda(cudaStreamSynchronize(stream_), "running a kernel"); }

void Gpu::wait_ignoring_failure() const noexcept { cudaStreamSynchronize(stream_); }

void Gpu::check_launch() { check_cuda(cudaGetLastError(), "launching a kernel"); }

}  // namespace geoarc
