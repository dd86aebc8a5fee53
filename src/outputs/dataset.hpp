#pragma once

#include <mutex>

#include "analytics/near_duplicates.hpp"
#include "job/output_formats.hpp"
#include "outputs/job_wide_output.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// A folder of pictures with labels, for training. Any thread may use it.
class Dataset final : public JobWideOutput {
 public:
  static constexpr std::size_t kMaxPictures = 100'000;

  /// `place` is "coco:DIR" or "yolo:DIR". Throws if the folder holds anything, since that may be
  /// labels that someone has corrected.
  explicit Dataset(const std::string& place);
  static void check(const std::string& place);

  /// Gives classes their numbers, ahead of those that are only met later.
  void expect(const std::vector<std::string>& labels);
  /// It leaves out a near-duplicate.
  void add(const Image& picture, const Scene& scene);
  void flush() override;

 private:
  std::size_t numberOf(const std::string& label);
  void addToCoco(const std::string& file, const Scene& scene);
  std::string yoloRowsOf(const Scene& scene);
  void writeIndex();

  const DatasetPlace place_;
  std::mutex mutex_;
  NearDuplicates duplicates_;
  std::vector<std::string> labels_;
  std::size_t pictures_ = 0;
  std::size_t indexed_ = 0;
  std::vector<std::string> images_;  ///< COCO's entries as JSON, as are the next.
  std::vector<std::string> annotations_;
};

}  // namespace vidette
