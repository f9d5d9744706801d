// One GPU with its stream and pooled memory. This header needs no CUDA toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/executor/pool.h"

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

namespace geoarc {

// On a thread that has no context, nearly any call of CUDA's runtime makes one on GPU 0, which takes hundreds
// of MB there. While this lives, such a thread has the given context instead.
class BorrowedContext {
 public:
  explicit BorrowedContext(CUctx_st* context);
  BorrowedContext(const BorrowedContext&) = delete;
  BorrowedContext& operator=(const BorrowedContext&) = delete;
  ~BorrowedContext();

 private:
  bool is_borrowed_;
};

// An item's sort key, and its place among the unsorted items.
struct NumberedKey {
  std::uint64_t major, minor, number;
};

// All work goes to one stream, so a block may return to its pool while kernels that use it are queued.
class Gpu {
 public:
  // For small results, such as counts, that the host must read between launches.
  static constexpr std::size_t kMailboxBytes = std::size_t{256} << 10;

  static constexpr std::size_t kCounters = 8;

  // The calling thread's current CUDA device. Throws DeviceError if there is none that works.
  Gpu(void* callers_stream, int host_threads);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  // Sends work to a second stream until leave(). That work starts after all before it, and all that follows
  // this object's end waits for it. It must free no buffer.
  class SideStream {
   public:
    explicit SideStream(Gpu& gpu);
    SideStream(const SideStream&) = delete;
    SideStream& operator=(const SideStream&) = delete;
    ~SideStream();

    void leave() { gpu_.stream_ = main_; }

   private:
    Gpu& gpu_;
    CUstream_st* main_;
  };

  // The current device's name, without starting it. Throws DeviceError.
  static std::string find();
  static std::size_t free_bytes();

  const std::string& name() const { return name_; }
  int multiprocessors() const { return multiprocessors_; }
  int float_to_double_speed() const { return float_to_double_speed_; }
  CUctx_st* context() const { return context_; }
  CUstream_st* stream() const { return stream_; }
  Pool& device_pool() const { return *device_pool_; }
  Pool& page_locked_pool() const { return *page_locked_pool_; }
  void* mailbox() const { return mailbox_.get(); }  // Page-locked, and kernels can write to it.

  // In device memory, and 0 between uses. One kernel reads and clears them sooner than a copy and a fill
  // would.
  unsigned long long* counters() const { return static_cast<unsigned long long*>(counters_.get()); }
  void move_counters_to_mailbox() const;

  // Makes this the calling thread's device, and returns the one that was, or -1 if the thread had no context.
  int make_current() const;
  static void restore_current(int device);

  void upload(const void* from, std::size_t bytes, void* to);  // As copy(), but faster from pageable memory.
  void copy(const void* from, std::size_t bytes, void* to) const;  // Queued. Each end may be on either side.
  void wait() const;
  void wait_ignoring_failure() const noexcept;
  static void check_launch();

  // CUB's, compiled once. The sort is stable, and leaves its result in keys[0] and values[0], which it may
  // exchange with the spare arrays keys[1] and values[1].
  void radix_sort(std::uint64_t* (&keys)[2], std::uint32_t* (&values)[2], std::size_t count, int bits) const;
  void merge_sort(NumberedKey* keys, std::size_t count) const;
  void exclusive_scan(std::uint64_t* values, std::size_t count) const;
  void exclusive_scan(__uint128_t* values, std::size_t count) const;

  void add_to_each(std::int64_t* numbers, std::size_t count, std::int64_t amount) const;

 private:
  void upload_pageable(const char* from, std::size_t bytes, char* to);

  int device_ = 0;
  CUctx_st* context_ = nullptr;
  int host_threads_;
  std::string name_;
  int multiprocessors_ = 0;
  int float_to_double_speed_ = 0;
  std::shared_ptr<CUstream_st> own_stream_, side_stream_;
  std::shared_ptr<CUevent_st> handover_;
  CUstream_st* stream_;
  std::shared_ptr<Pool> device_pool_, page_locked_pool_;
  std::shared_ptr<void> mailbox_, counters_, staging_;
  std::vector<std::shared_ptr<CUevent_st>> staging_free_;
};

// Throws DeviceError unless the cudaError_t is success.
void check_cuda(int status, const char* doing);

}  // namespace geoarc
