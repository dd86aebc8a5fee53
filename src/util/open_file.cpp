#include "util/open_file.hpp"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "util/fail.hpp"

namespace vidette {

void failOnFile(const char* action, const std::filesystem::path& path, int code) {
  const std::string text = concat("cannot ", action, " ", path.string(), ": ", g_strerror(code));
  if (code == ENOSPC || code == EDQUOT) throw DiskFull(text);
  throw Error(text);
}

OpenFile::OpenFile(std::filesystem::path path, int flags)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, 0666)) {
  if (descriptor_ < 0) failOnFile("open", path_, errno);
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

OpenFile::OpenFile(OpenFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

std::optional<OpenFile> OpenFile::toRead(const std::filesystem::path& path) {
  const auto isThere = [&] {
    std::error_code absent;
    return std::filesystem::is_regular_file(std::filesystem::symlink_status(path, absent));
  };
  try {
    if (isThere()) return OpenFile(path, O_RDONLY);
  } catch (const Error&) {
    if (isThere()) throw;
  }
  return std::nullopt;
}

std::int64_t OpenFile::size() const {
  return lseek(descriptor_, 0, SEEK_END);
}

bool OpenFile::isDeleted() const {
  struct stat own{};
  return fstat(descriptor_, &own) == 0 && own.st_nlink == 0;
}

bool OpenFile::isInPlace() const {
  struct stat own{};
  struct stat named{};
  return fstat(descriptor_, &own) == 0 && stat(path_.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

bool OpenFile::tryLock(Lock kind) const {
  // A file system without locks must still be usable.
  return flock(descriptor_, (kind == Lock::Shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
         errno != EWOULDBLOCK;
}

void OpenFile::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failOnFile("write", path_, errno);
    offset += count;
    bytes.remove_prefix(count);
  }
}

}  // namespace vidette
