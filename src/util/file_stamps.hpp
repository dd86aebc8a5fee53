#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace vidette {

/// Text that changes when a file, or anything in a folder, does.
std::string stampOf(const std::filesystem::path& path);

/// While it exists, it notes each file that this thread reads, as it was then.
class ReadLog {
 public:
  ReadLog();
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  /// requireFile() calls this. It does nothing without a log.
  static void add(const std::filesystem::path& path);
  std::string stamps() const;

 private:
  ReadLog* outer_;
  std::set<std::string> stamps_;
};

}  // namespace vidette
