#include "apps/cli/signals.h"

#include <pthread.h>

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "geoarc/io/output.h"

namespace geoarc::cli {
namespace {

bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

// Any thread may get a signal, even one that a library such as OpenBLAS started before main(). Its handler
// can do little, so it wakes a thread that tidies up.
sem_t signalled;
std::atomic<int> received = 0;

void on_signal(int signal) {
  received = signal;
  sem_post(&signalled);
}

void end_on_signal() {
  while (sem_wait(&signalled) != 0) continue;
  io::abandon_outputs();
  std::raise(received);  // Dying of it tells a shell to stop its loop too.
}

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sem_init(&signalled, 0, 0);
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART | SA_RESETHAND;  // A second Ctrl-C ends the process at once.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) sigaction(signal, &action, nullptr);  // As under nohup.
  }
  std::thread(end_on_signal).detach();
}

}  // namespace geoarc::cli
