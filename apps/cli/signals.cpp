#include "signals.h"

#include <pthread.h>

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

void end_on_signal(sigset_t signals) {
  int received = 0;
  if (sigwait(&signals, &received) != 0) return;
  // From here a second Ctrl-C ends the process at once.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  io::abandon_outputs();
  std::raise(received);  // Dying of it tells a shell to stop its loop too.
}

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(end_on_signal, signals).detach();
}

}  // namespace geoarc::cli
