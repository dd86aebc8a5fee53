#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "vidette/error.hpp"

namespace vidette {

/// A file that could not be fetched, as opposed to one that is not usable.
class DownloadError : public Error {
 public:
  using Error::Error;
};

struct RemoteFile {
  std::string url;
  std::string sha256;
};

/// Downloads a file and checks it. `target` appears only whole and right.
void download(const RemoteFile& remote, const std::filesystem::path& target);

/// A file that is written under a temporary name, and removed unless it is committed.
class PartialFile {
 public:
  explicit PartialFile(std::filesystem::path target);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

}  // namespace vidette
