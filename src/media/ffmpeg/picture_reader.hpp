#pragma once

#include <deque>

#include "media/ffmpeg/picture_converter.hpp"

namespace vidette::libav {

/// Deinterlaces and converts the frames of a source.
class PictureReader final : public TrackReader<DecodedPicture> {
 public:
  PictureReader(std::unique_ptr<FrameSource> source, const MediaRequest& request);

  std::optional<DecodedPicture> read() override;
  void seek(std::int64_t timeNs) override;
  std::optional<std::int64_t> endNs() const override { return source_->endNs(); }

 private:
  Decoded nextProgressive();
  void deinterlace(Decoded decoded);
  void collect();

  std::unique_ptr<FrameSource> source_;
  Notify notify_;
  decltype(MediaRequest::makeDeinterlacer) makeDeinterlacer_;
  PictureConverter converter_;
  std::unique_ptr<Deinterlacer> deinterlacer_;
  std::deque<Decoded> inDeinterlacer_;
  std::deque<Decoded> ready_;
  std::int64_t wantedNs_ = 0;
};

}  // namespace vidette::libav
