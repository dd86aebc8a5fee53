#pragma once

#include <filesystem>
#include <string_view>

namespace vidette {

/// A file that is written under a temporary name, and removed unless it is committed.
class PartialFile {
 public:
  /// Creates the target's folder.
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

/// The file appears whole or not at all.
void writeWholeFile(const std::filesystem::path& target, std::string_view bytes);

}  // namespace vidette
