#include "stopping.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

#include "commands.hpp"
#include "rest.hpp"

namespace vidette::cli {
namespace {

std::atomic<long> firstSignalMs = 0;
std::atomic<bool> hungUp = false;

long steadyMs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void onDeadline(int /*signal*/) {
  constexpr std::string_view kText =
      "error: shutdown timed out. Recordings are intact, but other outputs may be incomplete.\n";
  if (pollfd log{STDERR_FILENO, POLLOUT, 0}; poll(&log, 1, 0) == 1) {
    [[maybe_unused]] const ssize_t ignored = write(STDERR_FILENO, kText.data(), kText.size());
  }
  _exit(kFailure);
}

void onSignal(int signal) {
  constexpr unsigned kDeadlineSeconds = 9;  // Supervisors commonly kill after 10.
  if (signal == SIGTERM && firstSignalMs == 0) {
    std::signal(SIGALRM, onDeadline);
    alarm(kDeadlineSeconds);
  }
  // `timeout` and some supervisors signal the process and then its group. That is one request.
  constexpr long kEchoMs = 300;
  const long nowMs = steadyMs();
  long first = 0;
  if (firstSignalMs.compare_exchange_strong(first, nowMs) || nowMs - first <= kEchoMs) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

StopRequest::StopRequest(double seconds, std::function<void()> onRequest,
                         std::function<void()> onReload) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up is to be ignored.
    if (std::signal(signal, onSignal) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
  if (onReload) {
    std::signal(SIGHUP, [](int /*signal*/) { hungUp = true; });
    reloader_ =
        std::jthread([onReload = std::move(onReload),
                      hadTerminal = isatty(STDERR_FILENO) == 1](const std::stop_token& stop) {
          while (rest(stop, std::chrono::milliseconds(100))) {
            if (!hungUp.exchange(false) || firstSignalMs != 0) continue;
            hadTerminal&& isatty(STDERR_FILENO) == 0 ? onSignal(SIGHUP) : onReload();
          }
        });
  }
  const long endMs = steadyMs() + static_cast<long>(1000 * seconds);
  watcher_ = std::jthread([=, this, onRequest = std::move(onRequest)](const std::stop_token& stop) {
    while (firstSignalMs == 0 && (seconds == 0 || steadyMs() < endMs)) {
      if (!rest(stop, std::chrono::milliseconds(20))) return;
    }
    requested_.request_stop();
    if (onRequest) onRequest();
  });
}

bool StopRequest::signalled() {
  return firstSignalMs != 0;
}

bool StopRequest::sleep(double seconds) const {
  return rest(requested_.get_token(), std::chrono::duration<double>(seconds));
}

}  // namespace vidette::cli
