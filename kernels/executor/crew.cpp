#include "kernels/executor/crew.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <vector>

namespace geoarc {
namespace {

struct Opening {
  const std::function<void(int)>& work;
  int threads;
  int next_number = 1;
  std::atomic<int> helpers_at_work = 0;
};

// Never destroyed, since its threads wait on it until the process ends.
class Crew {
 public:
  void run(Opening& opening) {
    open(opening);
    opening.work(0);
    std::unique_lock lock(mutex_);
    close(opening);
    lock.unlock();
    const auto all_left = [&] { return opening.helpers_at_work == 0; };
    if (poll_briefly(all_left)) return;
    lock.lock();
    left_.wait(lock, all_left);
  }

 private:
  void open(Opening& opening) {
    {
      const std::lock_guard lock(mutex_);
      openings_.push_back(&opening);
      has_opening_ = true;
      wanted_ += opening.threads - 1;
      try {
        for (; hired_ < wanted_; ++hired_) std::thread([this] { help(); }).detach();
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
      }
    }
    opened_.notify_all();
  }

  void close(Opening& opening) {
    withdraw(opening);
    wanted_ -= opening.threads - 1;
  }

  void withdraw(Opening& opening) {
    std::erase(openings_, &opening);
    has_opening_ = !openings_.empty();
  }

  [[noreturn]] void help() {
    for (;;) {
      std::unique_lock lock(mutex_, std::defer_lock);
      if (!poll_briefly([&] { return has_opening_ && lock.try_lock(); })) lock.lock();
      opened_.wait(lock, [&] { return !openings_.empty(); });
      Opening& opening = *openings_.front();
      const int number = opening.next_number++;
      if (opening.next_number == opening.threads) withdraw(opening);
      ++opening.helpers_at_work;
      lock.unlock();

      opening.work(number);
      if (--opening.helpers_at_work != 0) continue;  // The opening may be gone from here on.
      lock.lock();
      left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_, left_;
  std::vector<Opening*> openings_;
  std::atomic<bool> has_opening_ = false;
  int hired_ = 0, wanted_ = 0;
};

// A forked child has none of the threads, and starts a crew of its own.
Crew& crew() {
  static Crew* current = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&crew()) Crew; });
    return new Crew;
  }();
  return *current;
}

}  // namespace

void work_with_helpers(int threads, const std::function<void(int)>& work) {
  Opening opening{work, threads};
  crew().run(opening);
}

}  // namespace geoarc
