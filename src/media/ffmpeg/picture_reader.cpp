#include "media/ffmpeg/picture_reader.hpp"

namespace vidette::libav {
namespace {

bool haveOneFormat(const AVFrame& a, const AVFrame& b) {
  return a.width == b.width && a.height == b.height && a.format == b.format;
}

}  // namespace

PictureReader::PictureReader(std::unique_ptr<FrameSource> source, const MediaRequest& request)
    : source_(std::move(source)),
      notify_(request.notify),
      makeDeinterlacer_(request.makeDeinterlacer) {}

std::optional<DecodedPicture> PictureReader::read() {
  for (;;) {
    Decoded decoded = nextProgressive();
    if (!decoded.frame) return std::nullopt;
    const AVFrame& frame = *decoded.frame;
    // Times are rounded, so a frame may seem to reach a little into the next.
    constexpr std::int64_t kRoundingNs = 1000;
    if (frame.pts < wantedNs_ && frame.duration > 0 &&
        frame.pts + frame.duration <= wantedNs_ + kRoundingNs)
      continue;
    DecodedPicture picture = converter_.convert(std::move(decoded), notify_);
    picture.frameRate = {source_->frameRate().num, source_->frameRate().den};
    return picture;
  }
}

void PictureReader::seek(std::int64_t timeNs) {
  deinterlacer_.reset();
  inDeinterlacer_.clear();
  ready_.clear();
  wantedNs_ = timeNs;
  source_->seek(timeNs);
}

Decoded PictureReader::nextProgressive() {
  while (ready_.empty()) {
    Decoded decoded = source_->next();
    if (deinterlacer_ && !(decoded.frame && !inDeinterlacer_.empty() &&
                           haveOneFormat(*decoded.frame, *inDeinterlacer_.back().frame))) {
      deinterlacer_->send(nullptr);
      collect();
      deinterlacer_.reset();
    }
    if (decoded.frame &&
        (deinterlacer_ || (decoded.frame->flags & AV_FRAME_FLAG_INTERLACED) != 0)) {
      deinterlace(std::move(decoded));
    } else {
      ready_.push_back(std::move(decoded));
    }
  }
  Decoded decoded = std::move(ready_.front());
  ready_.pop_front();
  return decoded;
}

void PictureReader::deinterlace(Decoded decoded) {
  try {
    if (!deinterlacer_ && makeDeinterlacer_) deinterlacer_ = makeDeinterlacer_(*decoded.frame);
  } catch (const std::runtime_error& error) {
    notify_(concat("it is interlaced, but cannot be deinterlaced: ", error.what()));
    makeDeinterlacer_ = nullptr;
  }
  if (!deinterlacer_) return ready_.push_back(std::move(decoded));
  deinterlacer_->send(decoded.frame.get());
  inDeinterlacer_.push_back(std::move(decoded));
  collect();
}

void PictureReader::collect() {
  while (!inDeinterlacer_.empty()) {
    Frame frame(av_frame_alloc());
    if (!deinterlacer_->receive(*frame)) return;
    Decoded& decoded = inDeinterlacer_.front();
    frame->pts = decoded.frame->pts;
    frame->duration = decoded.frame->duration;
    decoded.frame = std::move(frame);
    ready_.push_back(std::move(decoded));
    inDeinterlacer_.pop_front();
  }
}

}  // namespace vidette::libav
