#include "gst/source/file_frames.hpp"

#include "core/timeline.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"

namespace vidette {

FileFrames::FileFrames(const MediaRequest& request) : path_(request.path) {
  const std::unique_ptr<MediaFile> file = requireMediaPart().open(request);
  if (!file->hasVideo()) fail(path_, " has no video");
  reader_ = file->readVideo();
  picture_ = reader_->read();
}

std::shared_ptr<const ImageView> FileFrames::at(std::int64_t timeNs) {
  constexpr std::int64_t kWorthSeekingNs = 5 * kSecondNs;
  if (!picture_ || timeNs - picture_->timeNs > kWorthSeekingNs ||
      picture_->timeNs - timeNs > kSecondNs) {
    reader_->seek(timeNs);
    picture_ = reader_->read();
  }
  while (picture_ && picture_->durationNs > 0 && picture_->timeNs + kMillisecondNs < timeNs)
    picture_ = reader_->read();
  if (!picture_)
    fail(path_, " ends before the records do. Is it the video that they were made from?");
  const TrackSample sample = sampleOf(*picture_, 0);
  GstVideoInfo info;
  gst_video_info_from_caps(&info, sample.caps.get());
  const auto frame =
      std::make_shared<VideoFrame>(sample.buffer.get(), info, picture_->orientation, GST_MAP_READ);
  return {frame, &frame->view()};
}

}  // namespace vidette
