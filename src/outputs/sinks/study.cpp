#include "outputs/study.hpp"

#include "core/jpeg.hpp"
#include "draw/picture_file.hpp"
#include "draw/track_map.hpp"
#include "outputs/sink.hpp"
#include "preprocess/rgb_copy.hpp"

namespace vidette {
namespace {

/// The place without what passes through it: the median of a few frames of its first minute.
class Backdrop {
 public:
  void offer(const SinkItem& item, SinkContext& context) {
    constexpr std::array kSeconds{0, 3, 9, 24, 60};
    const std::int64_t timeNs = timeline_.advance(item.scene.ptsNs).timeNs;
    if (frame_ == Size{}) std::tie(frame_, firstNs_) = std::pair(item.scene.size, timeNs);
    // Only a frame that was inferred is sure to have all hidden that should be.
    if (!item.frame || !item.scene.inferred || item.scene.size != frame_ ||
        samples_.size() == kSeconds.size() ||
        timeNs - firstNs_ < kSeconds[samples_.size()] * kSecondNs)
      return;
    samples_.push_back(shrunkTo(context.pictures.cut(kEverywhere, item.frame).picture(), kLargest));
  }

  Size frame() const { return frame_; }

  Image image() const {
    if (samples_.empty()) return shrunkTo(blankPicture(frame_).picture(), kLargest);
    Image median = samples_.front();
    std::vector<std::uint8_t> values(samples_.size() - (samples_.size() + 1) % 2);
    for (std::size_t at = 0; at < median.rgb.size() && values.size() > 1; ++at) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = samples_[i].rgb[at];
      std::ranges::sort(values);
      median.rgb[at] = values[values.size() / 2];
    }
    return median;
  }

 private:
  static constexpr Size kLargest{1280, 1280};

  Timeline timeline_;
  Size frame_{};
  std::int64_t firstNs_ = 0;
  std::vector<Image> samples_;
};

/// The heat map, and the input's part of the report.
class StudySink final : public Sink {
 public:
  explicit StudySink(SinkContext& context)
      : context_(context), study_(*context.input.settings), map_(context.site) {
    if (!context.input.heatmap.empty()) requireWritable(context.input.heatmap);
  }

  void write(const SinkItem& item) override {
    if (item.isSound()) return;
    study_.add(item.scene);
    map_.add(item.scene);
    shapes_ = item.scene.zones;
    backdrop_.offer(item, context_);
  }

  void gap(const Scene& news) override {
    study_.addOutage(news);
    map_.breakOff();
  }

  void close() override {
    map_.breakOff();
    const std::shared_ptr<StudyReport>& report = context_.lease->report;
    const bool seen = backdrop_.frame() != Size{};
    const bool pictured = seen && report && report->claimPictures();
    const bool saves = seen && !context_.input.heatmap.empty();
    const Image place = pictured || saves ? backdrop_.image() : Image{};
    const Image heat = pictured || saves ? map_.heatOver(place) : Image{};
    Study::Pictures pictures{.pathsShown = map_.pathsShown(), .pathsSeen = map_.pathsSeen()};
    if (pictured) {
      Sketch sketch(place, backdrop_.frame());
      sketch.fill(cornersOf(Rect::of(backdrop_.frame()).box(), 0), {0, 0, 0}, 0.35F);
      map_.drawPaths(sketch);
      sketch.shapes(shapes_);
      pictures.paths = encodeJpeg(sketch.image().rgb, place.size);
      pictures.heat = encodeJpeg(heat.rgb, heat.size);
    }
    if (report)
      report->add(context_.input.id, study_.json(context_.input.id, context_.cutShort, pictures),
                  seen);
    if (saves) writePicture(heat, context_.input.heatmap);
  }

 private:
  SinkContext& context_;
  Study study_;
  TrackMap map_;
  Backdrop backdrop_;
  std::vector<ZoneState> shapes_;
};

}  // namespace

std::unique_ptr<Sink> openStudy(SinkContext& context) {
  const bool wanted =
      (context.lease->report && !context.input.sound) || !context.input.heatmap.empty();
  return wanted ? std::make_unique<StudySink>(context) : nullptr;
}

}  // namespace vidette
