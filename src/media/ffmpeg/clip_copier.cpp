#include "media/ffmpeg/clip_copier.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "media/ffmpeg/sound_track.hpp"
#include "media/ffmpeg/video_track.hpp"

namespace vidette::libav {
namespace {

void closeClip(AVFormatContext* context) {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

}  // namespace

ClipCopier::ClipCopier(InputFile& file, unsigned videoTrack)
    : file_(file), tracks_{videoTracksOf(file).at(std::max(videoTrack, 1U) - 1)} {
  if (const AVStream* sound = soundTrackOf(file);
      sound != nullptr && sound->codecpar->sample_rate > 0)
    tracks_.push_back(file.streams()[sound->index]);
  file.context().flags |= AVFMT_FLAG_GENPTS;
}

bool ClipCopier::fitsMp4() const {
  return std::ranges::all_of(tracks_, [](const AVStream* track) {
    constexpr std::array kCodecs{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AV1,
                                 AV_CODEC_ID_AAC};
    return std::ranges::count(kCodecs, track->codecpar->codec_id) > 0;
  });
}

Packet ClipCopier::read() {
  while (Packet packet = file_.read()) {
    if (packet->pts == AV_NOPTS_VALUE) packet->pts = packet->dts;
    if (packet->pts != AV_NOPTS_VALUE &&
        std::ranges::count(tracks_, packet->stream_index, &AVStream::index) > 0)
      return packet;
  }
  return nullptr;
}

std::int64_t ClipCopier::timeOf(const AVPacket& packet, std::int64_t stated) const {
  return av_rescale_q(stated, file_.streams()[packet.stream_index]->time_base, kNanoseconds) -
         file_.originNs();
}

std::deque<Packet> ClipCopier::leadUpTo(std::int64_t timeNs) {
  const AVStream& video = *tracks_.front();
  // Without an index, a seek lands anywhere near its time.
  for (std::int64_t earlyNs = 0;; earlyNs = 4 * earlyNs + kSecondNs) {
    const bool fromStart = earlyNs > timeNs;
    const std::int64_t aimNs = file_.originNs() + (fromStart ? -kSecondNs : timeNs - earlyNs);
    const std::int64_t aim = av_rescale_q(aimNs, kNanoseconds, video.time_base);
    avformat_seek_file(&file_.context(), video.index, INT64_MIN, aim, fromStart ? INT64_MAX : aim,
                       0);
    std::deque<Packet> packets;
    while (Packet packet = read()) {
      const bool isVideo = packet->stream_index == video.index;
      const bool late = isVideo && timeOf(*packet, packet->pts) > timeNs;
      const bool starts = isVideo && (packet->flags & AV_PKT_FLAG_KEY) != 0 &&
                          (!late || (fromStart && packets.empty()));
      if (starts) packets.clear();
      if (starts || !packets.empty()) packets.push_back(std::move(packet));
      if (late && !(fromStart && packets.empty())) break;
    }
    if (!packets.empty()) return packets;
    if (fromStart) fail("it has no keyframe with a time");
  }
}

void ClipCopier::write(std::int64_t fromNs, std::int64_t toNs, const std::string& path) {
  std::deque<Packet> first = leadUpTo(std::max<std::int64_t>(fromNs, 0));
  const std::int64_t startNs = timeOf(*first.front(), first.front()->pts);
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, nullptr, fitsMp4() ? "mp4" : "matroska", nullptr),
        "cannot start a file");
  const Owned<AVFormatContext, closeClip> owner(context);
  for (const AVStream* track : tracks_) {
    AVStream& copy = *avformat_new_stream(context, nullptr);
    avcodec_parameters_copy(copy.codecpar, track->codecpar);
    // Matroska needs AVI's tag for the codecs that it has no name of its own for.
    if (fitsMp4() || !file_.is("avi")) copy.codecpar->codec_tag = 0;
    copy.time_base = track->time_base;
  }
  check(avio_open(&context->pb, ("file:" + path).c_str(), AVIO_FLAG_WRITE), "cannot write it");
  check(avformat_write_header(context, nullptr), "its tracks do not fit MP4 or Matroska");
  std::vector<std::int64_t> lastDts(tracks_.size(), INT64_MIN);
  for (;;) {
    const Packet packet = first.empty() ? read() : std::move(first.front());
    if (!first.empty()) first.pop_front();
    if (!packet) break;
    const bool isVideo = packet->stream_index == tracks_.front()->index;
    const std::int64_t shownNs = timeOf(*packet, packet->pts);
    const std::int64_t decodedNs =
        packet->dts == AV_NOPTS_VALUE ? shownNs - kSecondNs / 4 : timeOf(*packet, packet->dts);
    if (isVideo && decodedNs > toNs) break;
    if (shownNs < startNs || (!isVideo && shownNs > toNs)) continue;
    const int index = isVideo ? 0 : 1;
    const AVRational unit = context->streams[index]->time_base;
    packet->stream_index = index;
    packet->duration = av_rescale_q(packet->duration, tracks_[index]->time_base, unit);
    packet->dts = lastDts[index] =
        std::max(av_rescale_q(decodedNs - startNs, kNanoseconds, unit), lastDts[index] + 1);
    packet->pts = std::max(av_rescale_q(shownNs - startNs, kNanoseconds, unit), packet->dts);
    check(av_interleaved_write_frame(context, packet.get()), "cannot write it");
  }
  check(av_write_trailer(context), "cannot write it");
}

}  // namespace vidette::libav
