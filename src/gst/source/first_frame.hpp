#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gst/support/handles.hpp"
#include "gst/support/video_frame.hpp"
#include "vidette/job.hpp"

namespace vidette {

/// Decodes a video or an image, and shows `visit` each frame until it returns false.
void forEachFrame(const std::string& path, const std::function<bool(GstSample*)>& visit,
                  unsigned decoderThreads = 0);
/// The same for any source, which has so long to give the frames that are wanted.
void forEachFrame(const Source& source, const std::function<bool(GstSample*)>& visit,
                  GstClockTime patience, unsigned decoderThreads = 0);

/// The pixels of such a frame.
std::unique_ptr<VideoFrame> mapFrame(GstSample* sample);

/// An image, or the first frame of a video, decoded.
class FirstFrame {
 public:
  explicit FirstFrame(const std::string& path);

  const ImageView& view() const { return frame_->view(); }

 private:
  std::unique_ptr<VideoFrame> frame_;
};

}  // namespace vidette
