#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "outputs/job_wide_output.hpp"

namespace vidette {

/// One page about all inputs, which holds its own data, script and pictures. Any thread may use it.
class StudyReport final : public JobWideOutput {
 public:
  static constexpr std::size_t kMaxInputs = 1000;
  static constexpr std::size_t kMaxPictured = 24;

  /// Throws if it could plainly not be written.
  static void check(const std::string& path);

  explicit StudyReport(std::string path);

  /// Whether there is room for another input's pictures. Asking takes it.
  bool claimPictures();
  /// `json` is one input's Study. Unless one `hasFrames`, an earlier page is left as it is.
  void add(const std::string& source, std::string json, bool hasFrames);
  void flush() override;

 private:
  const std::string path_;
  std::mutex mutex_;
  std::vector<std::pair<std::string, std::string>> studies_;
  std::size_t pictured_ = 0;
  bool hasFrames_ = false;
};

}  // namespace vidette
