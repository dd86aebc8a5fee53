#pragma once

#include "media/ffmpeg/input_file.hpp"

namespace vidette::libav {

/// The first that can be decoded, else the first. Null if there is none.
AVStream* soundTrackOf(const InputFile& file);
SoundFormat storedFormatOf(const AVStream& stream);

/// `file` has been analysed, and has sound.
std::unique_ptr<TrackReader<SoundPiece>> openSoundTrack(std::unique_ptr<InputFile> file,
                                                        const MediaRequest& request, bool asStored);

}  // namespace vidette::libav
