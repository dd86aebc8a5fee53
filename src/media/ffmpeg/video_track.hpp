#pragma once

#include "media/ffmpeg/frames.hpp"
#include "media/ffmpeg/input_file.hpp"

namespace vidette::libav {

/// Without covers and thumbnails.
std::vector<AVStream*> videoTracksOf(const InputFile& file);

/// The frames of the track that is asked for. `file` has been analysed.
std::unique_ptr<FrameSource> openVideoTrack(std::unique_ptr<InputFile> file,
                                            const MediaRequest& request);

}  // namespace vidette::libav
