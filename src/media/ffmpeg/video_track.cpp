#include "media/ffmpeg/video_track.hpp"

#include <filesystem>
#include <utility>

#include "media/ffmpeg/decode_skipper.hpp"
#include "media/ffmpeg/decoder_trial.hpp"
#include "media/ffmpeg/orientation.hpp"
#include "media/ffmpeg/still_skipper.hpp"
#include "media/ffmpeg/track_packets.hpp"
#include "media/frame_clock.hpp"

namespace vidette::libav {
namespace {

bool isUsableRate(AVRational rate) {
  // A rate of 1000 is that of the container's clock, which is what is left of a variable one.
  return rate.num > 0 && rate.den > 0 && av_q2d(rate) < 1000;
}

struct Timing {
  AVRational rate{0, 1};
  bool counted = false;  ///< The frames have no times, so they come at that rate.

  std::int64_t frameNs() const {
    constexpr std::int64_t kUsualNs = 40'000'000;
    return rate.num > 0 ? av_rescale_q(1, av_inv_q(rate), kNanoseconds) : kUsualNs;
  }
};

bool hasOnlyKeyframes(const AVStream& stream) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get(stream.codecpar->codec_id);
  return codec == nullptr || (codec->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
}

Timing timingOf(const InputFile& file, AVStream& stream, const MediaRequest& request) {
  const AVInputFormat& demuxer = *file.context().iformat;
  if ((demuxer.flags & AVFMT_NOTIMESTAMPS) != 0 || file.is("image2") ||
      std::string_view(demuxer.name).ends_with("_pipe")) {
    const AVRational own = stream.codecpar->framerate;
    const bool stated = isUsableRate(own) && !hasOnlyKeyframes(stream);
    return {stated && request.framesPerSecond == 0 ? own : rateWithoutTimes(request), true};
  }
  if (request.framesPerSecond > 0)
    request.notify("its frames have their own timestamps, so fps is not used");
  for (const AVRational rate :
       {av_guess_frame_rate(&file.context(), &stream, nullptr), stream.avg_frame_rate}) {
    if (isUsableRate(rate)) return {rate};
  }
  return {};
}

AVStream& chooseTrack(const InputFile& file, const MediaRequest& request) {
  const std::vector<AVStream*> tracks = videoTracksOf(file);
  if (std::max(request.videoTrack, 1U) > tracks.size())
    fail("it has no video track ", request.videoTrack, ", only ", tracks.size());
  if (request.videoTrack > 0) return *tracks[request.videoTrack - 1];
  if (tracks.size() > 1) {
    std::string sizes;
    for (const AVStream* track : tracks)
      sizes +=
          concat(sizes.empty() ? "" : ", ", track->codecpar->width, "x", track->codecpar->height);
    request.notify(concat("it has ", tracks.size(), " video tracks (", sizes,
                          "), and only the first is read. Set video-track to choose another."));
  }
  return *tracks.front();
}

/// None for a pipe, which can be read only once.
ReadSample sampleReaderOf(const std::string& path, int index) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return {};
  return [path, index] {
    constexpr std::size_t kPackets = 60;
    InputFile file(path, nullptr);
    std::vector<Packet> sample;
    while (sample.size() < kPackets) {
      Packet packet = file.read();
      if (!packet) break;
      if (packet->stream_index == index) sample.push_back(std::move(packet));
    }
    return sample;
  };
}

/// Opening a device takes about a second, which a short file cannot win back.
bool isTooShortForHardware(const InputFile& file) {
  constexpr std::int64_t kLeastDuration = std::int64_t{60} * AV_TIME_BASE;
  return file.context().duration > 0 && file.context().duration < kLeastDuration;
}

/// All that reads a track from some point on.
struct Reading {
  Reading(std::unique_ptr<InputFile> input, int index, const Timing& timing,
          const MediaRequest& request)
      : file(std::move(input)),
        stream(*file->streams()[index]),
        damage(timing.frameNs()),
        packets(*file, stream, timing.frameNs(), damage),
        decoder(stream, request.threads) {
    if (request.decoder == "auto" && isTooShortForHardware(*file)) return;
    tryHardware(decoder, *stream.codecpar, request, sampleReaderOf(request.path, index));
  }

  std::unique_ptr<InputFile> file;
  AVStream& stream;
  Damage damage;
  TrackPackets packets;
  TrackDecoder decoder;
  unsigned failures = 0;
  std::int64_t frames = 0;
};

class VideoTrack final : public FrameSource {
 public:
  VideoTrack(std::unique_ptr<InputFile> file, const MediaRequest& request) : request_(request) {
    AVStream& stream = chooseTrack(*file, request);
    timing_ = timingOf(*file, stream, request);
    orientation_ =
        orientationIn(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data);
    if (request.makeSceneWatch && hasOnlyKeyframes(stream)) {
      request.notify(concat("it ", kNothingToSkip));
      request_.makeSceneWatch = nullptr;
    }
    reading_ = std::make_unique<Reading>(std::move(file), stream.index, timing_, request);
    restart();
  }

  Decoded next() override {
    if (ahead_.frame) return std::exchange(ahead_, {});
    Reading& reading = *reading_;
    for (;;) {
      Decoded decoded = still_ ? still_->receive() : Decoded{reading.decoder.receive()};
      if (reading.decoder.failures() > reading.failures)
        reading.damage.lose(reading.decoder.failures() - reading.failures);
      reading.failures = reading.decoder.failures();
      if (decoded.frame) return place(std::move(decoded));
      if (reading.decoder.ended()) break;
      Packet packet = reading.packets.read();
      if (packet && !timing_.counted && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) {
        if (const auto time = reading.packets.timeOf(packet->pts)) reading.damage.expect(*time);
      }
      if (!packet || !skipper_->skips(*packet)) send(std::move(packet));
    }
    if (std::exchange(reports_, false)) report();
    return {};
  }

  void seek(std::int64_t timeNs) override {
    reports_ = false;
    ahead_ = {};
    // Without an index, a demuxer lands on any frame, and the next keyframe may be too late.
    constexpr std::int64_t kSecondNs = 1'000'000'000;
    for (std::int64_t back = 0; !timing_.counted && back < timeNs; back = 4 * back + kSecondNs) {
      if (!reading_->packets.seek(timeNs - back)) break;
      reading_->decoder.flush();
      restart();
      Decoded first = next();
      if (!first.frame || first.frame->pts > timeNs) continue;
      ahead_ = std::move(first);
      return;
    }
    auto file = std::make_unique<InputFile>(request_.path, nullptr);
    file->analyse();
    if (std::cmp_greater_equal(reading_->stream.index, file->streams().size()))
      fail("it has changed");
    reading_ =
        std::make_unique<Reading>(std::move(file), reading_->stream.index, timing_, request_);
    restart();
  }

  std::optional<std::int64_t> endNs() const override {
    return timing_.counted ? std::nullopt : reading_->packets.endNs();
  }

  AVRational frameRate() const override { return timing_.rate; }

 private:
  void restart() {
    const AVStream& stream = reading_->stream;
    const bool regular = timing_.rate.num > 0 && !timing_.counted;
    skipper_ = std::make_unique<DecodeSkipper>(
        *stream.codecpar, request_.neededInterval,
        regular ? 1 / av_q2d(av_mul_q(timing_.rate, stream.time_base)) : 0);
    clock_ = packetClock_ = {};
    constexpr std::int64_t kLongestWaitNs = 60'000'000'000;
    if (request_.makeSceneWatch)
      still_.emplace(reading_->decoder, request_.makeSceneWatch(), kLongestWaitNs);
  }

  void send(Packet packet) {
    if (!still_) return reading_->decoder.send(packet.get());
    const auto stated =
        packet && !timing_.counted ? reading_->packets.timeOf(packet->dts) : std::nullopt;
    still_->send(std::move(packet), packetClock_.place(stated, timing_.frameNs()));
  }

  Decoded place(Decoded decoded) {
    const Frame& frame = decoded.frame;
    Reading& reading = *reading_;
    const std::int64_t pts = frame->best_effort_timestamp;
    std::optional<std::int64_t> stated = reading.packets.timeOf(pts);
    // A keyframe that is decoded alone may have only the time of its decoding, which is earlier.
    const bool inexact = decoded.afterStill && frame->pts == AV_NOPTS_VALUE;
    if (std::exchange(inexact_, inexact) || inexact) reading.damage.expectNothing();
    frame->duration = inNanoseconds(frame->duration, reading.stream.time_base).value_or(0);
    if (frame->duration <= 0 || timing_.counted) frame->duration = timing_.frameNs();
    reading.frames += decoded.undecodedBefore;
    if (timing_.counted)
      stated = av_rescale_q(reading.frames, av_inv_q(timing_.rate), kNanoseconds);
    ++reading.frames;
    frame->pts = clock_.place(stated, frame->duration);
    frame->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(&reading.file->context(), &reading.stream, frame.get());
    orientation_ = orientationIn(*frame).value_or(orientation_);

    decoded.orientation = orientation_;
    decoded.undecodedBefore += skipper_->takeSkippedBefore(pts);
    const bool flawed =
        frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
    reading.damage.addFrame(frame->pts, frame->duration, flawed, decoded.undecodedBefore);
    return decoded;
  }

  void report() const {
    const Reading& reading = *reading_;
    if (reading.frames == 0 && reading.file->is("mov") && reading.file->context().pb->seekable == 0)
      fail("its index is at the end, so it cannot be read from a pipe. Give it as a file.");
    if (reading.frames == 0)
      fail("no frame of its ", codecNameOf(*reading.stream.codecpar),
           " video can be decoded: it is cut short, damaged or encrypted");
    const std::string text = reading.damage.describeVideo();
    if (text.empty()) return;
    request_.notify(text);
    request_.onLoss(reading.damage.lostFrames());
  }

  MediaRequest request_;
  Timing timing_;
  Orientation orientation_;
  std::unique_ptr<Reading> reading_;
  std::unique_ptr<DecodeSkipper> skipper_;
  std::optional<StillSkipper> still_;
  FrameClock clock_;
  FrameClock packetClock_;
  Decoded ahead_;
  bool inexact_ = false;  ///< The time of the last frame.
  bool reports_ = true;   ///< Damage can be added up only from start to end.
};

}  // namespace

std::vector<AVStream*> videoTracksOf(const InputFile& file) {
  std::vector<AVStream*> tracks;
  for (AVStream* stream : file.streams()) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        (stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) ==
            0)
      tracks.push_back(stream);
  }
  // Some files declare a track and put nothing in it. An animated AVIF starts with a still.
  const auto isToken = [](const AVStream* track) {
    return avformat_index_get_entries_count(track) <= 1;
  };
  if (file.is("mov") && !std::ranges::all_of(tracks, isToken)) std::erase_if(tracks, isToken);
  return tracks;
}

std::unique_ptr<FrameSource> openVideoTrack(std::unique_ptr<InputFile> file,
                                            const MediaRequest& request) {
  return std::make_unique<VideoTrack>(std::move(file), request);
}

}  // namespace vidette::libav
