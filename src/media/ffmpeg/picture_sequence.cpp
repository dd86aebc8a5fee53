#include "media/ffmpeg/picture_sequence.hpp"

#include <filesystem>
#include <utility>

#include "media/ffmpeg/still_image.hpp"

namespace vidette::libav {
namespace {

class PictureSequence final : public FrameSource {
 public:
  explicit PictureSequence(const MediaRequest& request)
      : request_(request), rate_(rateWithoutTimes(request)) {}

  Decoded next() override {
    while (index_ < count()) {
      const std::string& path = request_.pictures[index_++];
      try {
        Decoded decoded =
            decodeStillImage(path, [&](const std::string& text) { flawed_.add(path, text); });
        decoded.frame->pts = timeOf(index_ - 1);
        decoded.frame->duration = timeOf(index_) - decoded.frame->pts;
        return decoded;
      } catch (const std::runtime_error& error) {
        lost_.add(path, error.what());
      }
    }
    if (std::exchange(reports_, false)) report();
    return {};
  }

  void seek(std::int64_t timeNs) override {
    index_ = av_rescale_q_rnd(timeNs, kNanoseconds, av_inv_q(rate_), AV_ROUND_DOWN);
    reports_ = false;
  }

  std::optional<std::int64_t> endNs() const override { return timeOf(count()); }
  AVRational frameRate() const override { return rate_; }

 private:
  struct Tally {
    std::int64_t count = 0;
    std::string first{};

    void add(const std::filesystem::path& path, const std::string& text) {
      if (count++ == 0) first = concat("The first is ", path.filename().string(), ": ", text);
    }
  };

  std::int64_t count() const { return std::ssize(request_.pictures); }

  std::int64_t timeOf(std::int64_t index) const {
    return av_rescale_q(index, av_inv_q(rate_), kNanoseconds);
  }

  void report() const {
    if (lost_.count == count()) fail("none of its pictures can be read. ", lost_.first);
    if (flawed_.count > 0)
      request_.notify(concat("there are warnings for ", flawed_.count, " of its ", count(),
                             " frames. ", flawed_.first));
    if (lost_.count == 0) return;
    request_.notify(concat("it has lost ", lost_.count, " of its ", count(),
                           " frames, which cannot be read. ", lost_.first));
    request_.onLoss(lost_.count);
  }

  MediaRequest request_;
  AVRational rate_;
  std::int64_t index_ = 0;
  Tally lost_;
  Tally flawed_;
  bool reports_ = true;
};

class StillImage final : public FrameSource {
 public:
  explicit StillImage(MediaRequest request) : request_(std::move(request)) {}

  Decoded next() override {
    if (std::exchange(given_, true)) return {};
    Decoded decoded = decodeStillImage(request_.path, request_.notify);
    decoded.frame->pts = decoded.frame->duration = 0;
    return decoded;
  }

  void seek(std::int64_t /*timeNs*/) override { given_ = false; }
  std::optional<std::int64_t> endNs() const override { return std::nullopt; }
  AVRational frameRate() const override { return {0, 1}; }

 private:
  MediaRequest request_;
  bool given_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> openPictureSequence(const MediaRequest& request) {
  return std::make_unique<PictureSequence>(request);
}

std::unique_ptr<FrameSource> openStillImage(const MediaRequest& request) {
  return std::make_unique<StillImage>(request);
}

}  // namespace vidette::libav
