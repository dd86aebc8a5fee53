#pragma once

#include "media/ffmpeg/frames.hpp"

namespace vidette::libav {

/// The request's pictures as a video. One that cannot be read is a lost frame.
std::unique_ptr<FrameSource> openPictureSequence(const MediaRequest& request);
/// The request's file as a single frame.
std::unique_ptr<FrameSource> openStillImage(const MediaRequest& request);

}  // namespace vidette::libav
