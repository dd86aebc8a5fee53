#pragma once

#include <filesystem>
#include <mutex>

#include "outputs/job_wide_output.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Pages of small pictures with captions, which several inputs share. Any thread may use it.
class ContactSheet final : public JobWideOutput {
 public:
  static constexpr int kColumns = 6;
  static constexpr int kRows = 8;
  static constexpr Size kPictureSize{320, 240};

  struct Tile {
    Image picture{};  ///< At most kPictureSize.
    std::string name{};
    std::string remark{};
    bool alarming = false;
  };

  /// Later pages are named like sheet-2.jpg.
  explicit ContactSheet(std::filesystem::path path) : path_(std::move(path)) {}

  /// Writes each page that this fills.
  void add(std::vector<Tile> tiles);
  /// Writes the page that is not full yet.
  void flush() override;

 private:
  void writePage();

  const std::filesystem::path path_;
  std::mutex mutex_;
  std::vector<Tile> tiles_;
  int page_ = 0;
};

}  // namespace vidette
