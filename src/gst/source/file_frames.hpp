#pragma once

#include "gst/support/media_samples.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {

/// Gives a video's frames by their times, and decodes only what leads up to those.
class FileFrames {
 public:
  explicit FileFrames(const MediaRequest& request);

  /// Throws if the video ends before that time.
  std::shared_ptr<const ImageView> at(std::int64_t timeNs);

 private:
  std::string path_;
  std::unique_ptr<TrackReader<DecodedPicture>> reader_;
  std::optional<DecodedPicture> picture_;
};

}  // namespace vidette
