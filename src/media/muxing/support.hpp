#pragma once

#include "media/ffmpeg/handles.hpp"
#include "media/muxing/libav.hpp"

namespace vidette::libav {

void describe(const TrackFormat& track, AVCodecParameters& parameters);
TrackFormat trackOf(const AVCodecParameters& parameters);
/// Without times.
Packet packetWith(std::string_view bytes, bool key);
std::shared_ptr<const std::string> bytesOf(const AVPacket& packet);

std::unique_ptr<Muxer> makeMuxer(MuxerSetup setup);
std::unique_ptr<Demuxer> makeDemuxer(int descriptor);
std::unique_ptr<Converter> makeVideoConverter(int longestSide);
std::unique_ptr<Converter> makeSoundConverter(int rate, int channels);

}  // namespace vidette::libav
