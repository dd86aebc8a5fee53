#include <filesystem>

#include "media/ffmpeg/camera_decoder.hpp"
#include "media/ffmpeg/clip_copier.hpp"
#include "media/ffmpeg/hardware.hpp"
#include "media/ffmpeg/picture_reader.hpp"
#include "media/ffmpeg/picture_sequence.hpp"
#include "media/ffmpeg/sound_track.hpp"
#include "media/ffmpeg/still_image.hpp"
#include "media/ffmpeg/video_track.hpp"

namespace vidette::libav {
namespace {

bool isReadableStill(const std::string& path) {
  try {
    return path != "-" && std::filesystem::is_regular_file(path) && isStillImage(path);
  } catch (const std::runtime_error&) {
    return false;  // Opening it says what is wrong.
  }
}

class OpenFile final : public MediaFile {
 public:
  explicit OpenFile(MediaRequest request) : request_(std::move(request)) {
    if (!request_.pictures.empty() || isReadableStill(request_.path)) return;
    file_ = std::make_unique<InputFile>(request_.path, request_.interrupted);
    file_->analyse();
  }

  bool hasVideo() const override { return !file_ || !videoTracksOf(*file_).empty(); }

  std::optional<SoundFormat> sound() const override {
    const AVStream* track = file_ ? soundTrackOf(*file_) : nullptr;
    return track != nullptr ? std::optional(storedFormatOf(*track)) : std::nullopt;
  }

  std::unique_ptr<TrackReader<DecodedPicture>> readVideo() override {
    auto source = file_                       ? openVideoTrack(std::move(file_), request_)
                  : request_.pictures.empty() ? openStillImage(request_)
                                              : openPictureSequence(request_);
    return std::make_unique<PictureReader>(std::move(source), request_);
  }

  std::unique_ptr<TrackReader<SoundPiece>> readSound(bool asStored) override {
    return openSoundTrack(std::move(file_), request_, asStored);
  }

  std::string clipExtension() const override { return clip().fitsMp4() ? ".mp4" : ".mkv"; }

  void copyClip(std::int64_t fromNs, std::int64_t toNs, const std::string& path) override {
    clip().write(fromNs, toNs, path);
  }

 private:
  ClipCopier clip() const {
    if (!file_) fail("a clip can be cut from a video, and not from pictures");
    return {*file_, request_.videoTrack};
  }

  MediaRequest request_;
  std::unique_ptr<InputFile> file_;  ///< Null for pictures.
};

class MediaPart final : public Media {
 public:
  // What matters reaches the user as notes and errors.
  MediaPart() { av_log_set_level(AV_LOG_QUIET); }

  bool isStill(const std::string& path) override { return isReadableStill(path); }

  std::unique_ptr<MediaFile> open(MediaRequest request) override {
    return std::make_unique<OpenFile>(std::move(request));
  }

  std::unique_ptr<SkippingDecoder> openDecoder(const TrackFormat& format,
                                               const MediaRequest& request) override {
    return openCameraDecoder(format, request);
  }

  bool hasHardware(const std::string& kind) override { return deviceOfKind(kind) != nullptr; }

  std::string version() override { return concat("FFmpeg ", av_version_info()); }
};

}  // namespace
}  // namespace vidette::libav

vidette::Media* vidette_media_v1() {
  static vidette::libav::MediaPart part;
  return &part;
}
