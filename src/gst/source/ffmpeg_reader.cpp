#include <filesystem>
#include <utility>

#include "gst/source/file_reader.hpp"
#include "gst/source/sound_pace.hpp"
#include "gst/source/track_source.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/debug.hpp"
#include "gst/support/graph.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

using Samples = TrackReader<TrackSample>;

class VideoSamples final : public Samples {
 public:
  explicit VideoSamples(std::unique_ptr<TrackReader<DecodedPicture>> pictures)
      : pictures_(std::move(pictures)) {}

  std::optional<TrackSample> read() override {
    const std::optional<DecodedPicture> picture = pictures_->read();
    if (!picture) return std::nullopt;
    return sampleOf(*picture, std::exchange(number_, number_ + picture->undecodedBefore + 1));
  }

  void seek(std::int64_t timeNs) override { pictures_->seek(timeNs); }
  std::optional<std::int64_t> endNs() const override { return pictures_->endNs(); }

 private:
  std::unique_ptr<TrackReader<DecodedPicture>> pictures_;
  std::uint64_t number_ = 0;
};

class SoundSamples final : public Samples {
 public:
  /// Throws if there is not one piece.
  explicit SoundSamples(std::unique_ptr<TrackReader<SoundPiece>> pieces)
      : pieces_(std::move(pieces)), first_(pieces_->read()) {
    if (!first_) fail("none of its sound can be decoded: it is empty, cut short or damaged");
  }

  void follow(std::shared_ptr<SoundPace> pace, GstElement* source) {
    pace_ = std::move(pace);
    source_ = source;
  }

  std::optional<TrackSample> read() override {
    const std::optional<SoundPiece> piece =
        first_ ? std::exchange(first_, std::nullopt) : pieces_->read();
    if (!piece) return std::nullopt;
    if (pace_)
      pace_->admit(piece->timeNs, piece->durationNs, [this] { return isInterrupted(source_); });
    return sampleOf(*piece);
  }

  void seek(std::int64_t timeNs) override {
    first_.reset();
    if (pace_) pace_->forgetSound();
    pieces_->seek(timeNs);
  }

  std::optional<std::int64_t> endNs() const override { return pieces_->endNs(); }

 private:
  std::unique_ptr<TrackReader<SoundPiece>> pieces_;
  std::optional<SoundPiece> first_;
  std::shared_ptr<SoundPace> pace_;
  GstElement* source_ = nullptr;
};

std::shared_ptr<SoundPace> paceOf(GstElement* video) {
  auto pace = std::make_shared<SoundPace>();
  addProbe(video, padOf(video, "src").get(), GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
           [pace](GstPadProbeInfo* info) {
             if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
               pace->videoIsAt(static_cast<std::int64_t>(gst_pad_probe_info_get_buffer(info)->pts));
             } else if (const GstEventType type = gst_pad_probe_info_get_event(info)->type;
                        type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE) {
               pace->videoIsAt(INT64_MAX);
             }
             return GST_PAD_PROBE_OK;
           });
  return pace;
}

/// Opens a file for its source, and connects what it finds.
struct FileOpener {
  GstElement* bin;
  FileSettings settings;
  FileOutputs* outputs;

  std::unique_ptr<Samples> operator()(GstElement* source) const {
    MediaRequest request = requestFor(source);
    std::error_code absent;
    if (isFramePattern(request.path) || std::filesystem::is_directory(request.path, absent))
      request.pictures = framesAt(request.path, request.notify);
    const std::unique_ptr<MediaFile> file = requireMediaPart().open(std::move(request));
    const std::optional<SoundFormat> sound = file->sound();
    const PadRef pad = padOf(source, "src");
    if (outputs->choosesSound(file->hasVideo(), sound.has_value())) {
      auto samples = std::make_unique<SoundSamples>(file->readSound(false));
      outputs->connectMainSound(pad.get());
      return samples;
    }
    auto samples = std::make_unique<VideoSamples>(file->readVideo());
    link(pad.get(), padOf(outputs->converter(), "sink").get());
    if (sound && outputs->keptAudio() != nullptr) addAudio(source, *sound);
    return samples;
  }

  MediaRequest requestFor(GstElement* source) const {
    const auto postLoss = [bin = bin](std::uint64_t frames) {
      GstStructure* loss =
          gst_structure_new(kLossMessage, "frames", G_TYPE_UINT64, frames, nullptr);
      gst_element_post_message(bin, gst_message_new_element(GST_OBJECT(bin), loss));
    };
    return {.path = settings.location,
            .framesPerSecond = settings.framesPerSecond,
            .videoTrack = settings.videoTrack,
            .threads = settings.threads,
            .neededInterval = settings.neededInterval,
            .notify = std::bind_front(postWarning, bin),
            .onLoss = postLoss,
            .interrupted = std::bind_front(isInterrupted, source),
            .makeDeinterlacer = makeDeinterlacer,
            .makeSceneWatch = settings.makeSceneWatch,
            .decoder = ffmpegDecoderFor(settings.decoder),
            .log = [bin = bin](const std::string& text) { logFor(bin, GST_LEVEL_INFO, text); }};
  }

  /// The file is opened again, so that neither track ever waits in memory for the other.
  void addAudio(GstElement* video, const SoundFormat& stored) const {
    if (isPipe(settings.location))
      return postWarning(bin, "its sound is left out, since a pipe can be read only once");
    const CapsRef caps = capsOf(stored);
    const bool asStored = caps && gst_caps_can_intersect(caps.get(), outputs->keptAudio());
    const auto samples = std::make_shared<std::unique_ptr<SoundSamples>>();
    try {
      *samples = std::make_unique<SoundSamples>(
          requireMediaPart().open(requestFor(video))->readSound(asStored));
    } catch (const Error& error) {
      return postWarning(bin, concat("its sound is left out: ", error.what()));
    }
    GstElement* audio = addTrackSource(bin, settings.location, true,
                                       [samples](GstElement*) { return std::move(*samples); });
    (*samples)->follow(paceOf(video), audio);
    seekTogether(video, audio);
    outputs->connectAudio(padOf(audio, "src").get(), asStored);
    startElements({audio});
  }
};

}  // namespace

void readWithFfmpeg(GstElement* bin, const FileSettings& settings, FileOutputs& outputs) {
  requireMediaPart();
  addTrackSource(bin, settings.location == "-" ? "standard input" : settings.location,
                 !isPipe(settings.location), FileOpener{bin, settings, &outputs});
}

}  // namespace vidette
