#include "outputs/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr int kPollMs = 50;

[[noreturn]] void refuse(const std::string& path, int error) {
  const std::string name = path == "-" ? "standard output" : path;
  if (error == EPIPE) fail<ClosedPipe>("the reader of ", name, " has gone");
  if (error == EAGAIN) fail<StalledPipe>("the reader of ", name, " has stalled");
  fail("cannot write ", name, ": ", std::generic_category().message(error));
}

}  // namespace

void createParentFolder(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail("cannot create the folder ", folder.string(), ": ", error.message());
}

void requireWritable(const std::string& path) {
  if (path == "-") {
    const int flags = fcntl(STDOUT_FILENO, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail("standard output is closed");
    return;
  }
  std::error_code absent;
  fs::path nearest = fs::absolute(path);
  const bool exists = fs::exists(nearest, absent);
  while (nearest.has_relative_path() && !fs::exists(nearest, absent))
    nearest = nearest.parent_path();
  if (exists == fs::is_directory(nearest, absent)) refuse(path, exists ? EISDIR : ENOTDIR);
  if (access(nearest.c_str(), W_OK) != 0) refuse(path, errno);
}

OutputFile::OutputFile(std::string path, Mode mode, GivesUp givesUp)
    : path_(std::move(path)), givesUp_(std::move(givesUp)) {
  open();
  struct stat status{};
  regular_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
  if (!regular_ || path_ == "-") return;
  // Where a file system has no locks, the run goes on without.
  if (flock(descriptor_, LOCK_NB | (mode == Mode::Share ? LOCK_SH : LOCK_EX)) != 0 &&
      errno == EWOULDBLOCK) {
    close(descriptor_);
    fail("cannot write ", path_, ": another run is writing it");
  }
  mayBeTorn_ = true;
  if (mode == Mode::Replace) clear();
  if (mode == Mode::Share) dropTornLine();
}

OutputFile::~OutputFile() {
  close(descriptor_);
}

void OutputFile::open() {
  if (path_ == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else {
    createParentFolder(path_);
    // A named pipe would wait here for its reader, whatever came.
    constexpr int kFlags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK;
    for (int waitedMs = 0; (descriptor_ = ::open(path_.c_str(), kFlags, 0666)) < 0 &&
                           errno == ENXIO && fs::is_fifo(path_);
         waitedMs += kPollMs) {
      if (givesUp_ && givesUp_(waitedMs / 1000.0)) refuse(path_, EAGAIN);
      std::this_thread::sleep_for(std::chrono::milliseconds(kPollMs));
    }
  }
  if (descriptor_ < 0) refuse(path_, errno);
}

/// After a power cut, a file can end in part of a line, or in zeros.
void OutputFile::dropTornLine() {
  if (!std::exchange(mayBeTorn_, false)) return;
  std::ifstream file(path_, std::ios::binary | std::ios::ate);
  const off_t size = file.tellg();
  off_t end = size;
  while (end > 0 && file.seekg(end - 1) && file.peek() != '\n') --end;
  if (file && end < size && ftruncate(descriptor_, end) != 0) refuse(path_, errno);
}

bool OutputFile::isEmpty() const {
  return !regular_ || path_ == "-" || lseek(descriptor_, 0, SEEK_END) == 0;
}

void OutputFile::clear() {
  mayBeTorn_ = false;
  if (!isEmpty() && ftruncate(descriptor_, 0) != 0) refuse(path_, errno);
}

void OutputFile::awaitReader() const {
  pollfd room{descriptor_, POLLOUT, 0};
  for (double seconds = 0; poll(&room, 1, kPollMs) <= 0; seconds += kPollMs / 1000.0) {
    if (givesUp_ && givesUp_(seconds)) refuse(path_, EAGAIN);
  }
}

void OutputFile::write(std::string_view lines) {
  dropTornLine();
  for (std::size_t done = 0; done < lines.size();) {
    std::string_view piece = lines.substr(done);
    if (!regular_) {
      awaitReader();
      piece = piece.substr(0, PIPE_BUF);  // More could block.
    }
    const ssize_t count = ::write(descriptor_, piece.data(), piece.size());
    if (count >= 0) {
      done += static_cast<std::size_t>(count);
    } else if (const int error = errno; error != EINTR && error != EAGAIN) {
      if (done > 0 && regular_) {
        [[maybe_unused]] const int result =
            ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - static_cast<off_t>(done));
      }
      refuse(path_, error);
    }
  }
}

}  // namespace vidette
