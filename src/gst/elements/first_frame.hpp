#pragma once

#include <memory>
#include <string>

#include "gst/support/video_frame.hpp"

namespace vidette {

/// An image, or the first frame of a video, decoded.
class FirstFrame {
 public:
  explicit FirstFrame(const std::string& path);

  const ImageView& view() const { return frame_->view(); }

 private:
  std::unique_ptr<VideoFrame> frame_;
};

}  // namespace vidette
