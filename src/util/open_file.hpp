#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "vidette/error.hpp"

namespace vidette {

/// The disk, or the user's share of it, has no room.
class DiskFull : public Error {
 public:
  using Error::Error;
};

/// Throws DiskFull or Error, for a value of errno.
[[noreturn]] void failOnFile(const char* action, const std::filesystem::path& path, int code);

/// A regular file's descriptor. It follows no link at the end of a path.
class OpenFile {
 public:
  enum class Lock : std::uint8_t { Shared, Alone };

  /// Throws if it cannot be opened with these flags of open().
  OpenFile(std::filesystem::path path, int flags);
  ~OpenFile();
  OpenFile(OpenFile&& other) noexcept;
  OpenFile& operator=(OpenFile&& other) = delete;

  /// Nothing if it is gone, or is no regular file.
  static std::optional<OpenFile> toRead(const std::filesystem::path& path);

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const;
  /// Whether no name is left for it.
  bool isDeleted() const;
  /// Whether its path still leads to it.
  bool isInPlace() const;
  /// Until it is closed, and against other processes too. False if another lock is in the way.
  bool tryLock(Lock kind) const;
  void write(std::int64_t offset, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace vidette
