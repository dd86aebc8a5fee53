#include "error_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "rest.hpp"
#include "stopping.hpp"

namespace vidette::cli {
namespace {

class Backlog {
 public:
  /// Returns whether nothing is left to write.
  bool write(std::string_view text, int patienceMs) {
    constexpr std::size_t kMaxBytes = 1 << 20;
    const std::scoped_lock lock(mutex_);
    if (!text.empty() && waiting_.size() > kMaxBytes) {
      ++leftOut_;
    } else {
      waiting_ += text;
    }
    for (pollfd log{STDERR_FILENO, POLLOUT, 0};
         !waiting_.empty() && poll(&log, 1, patienceMs) == 1;) {
      const ssize_t count =
          ::write(STDERR_FILENO, waiting_.data(), std::min<std::size_t>(waiting_.size(), PIPE_BUF));
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
      waiting_.erase(0, count < 0 ? waiting_.size() : count);
      if (waiting_.empty() && leftOut_ > 0)
        waiting_ = "note: " + std::to_string(std::exchange(leftOut_, 0)) +
                   " messages were left out, because standard error was not being read\n";
    }
    if (!waiting_.empty() && !retrier_.joinable()) {
      retrier_ = std::jthread([this](const std::stop_token& stop) {
        while (rest(stop, std::chrono::milliseconds(100))) write("", 0);
      });
    }
    return waiting_.empty();
  }

 private:
  std::mutex mutex_;
  std::string waiting_;
  std::size_t leftOut_ = 0;
  std::jthread retrier_;
};

Backlog backlog;

}  // namespace

void writeToLog(std::string_view text) {
  backlog.write(text, 0);
}

bool isLogStalled() {
  return !backlog.write("", 0);
}

bool flushLog() {
  constexpr int kPatienceMs = 500;
  const auto hasRoom = [] {
    pollfd log{STDERR_FILENO, POLLOUT, 0};
    return poll(&log, 1, kPatienceMs) == 1;
  };
  while (!backlog.write("", kPatienceMs) || !hasRoom()) {
    if (StopRequest::signalled()) return false;
  }
  return true;
}

void unblockLibraries() {
  struct stat facts{};
  if (fstat(STDERR_FILENO, &facts) != 0 || S_ISREG(facts.st_mode)) return;
  // Opened anew, since the flag would else hold for the shell and all who share the stream.
  const int own = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY);
  if (own >= 0) {
    dup2(own, STDERR_FILENO);
    close(own);
  } else if (S_ISSOCK(facts.st_mode)) {
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);  // A service's own line to the journal.
  }
}

}  // namespace vidette::cli
