#include "core/timeline.hpp"
#include "outputs/sink.hpp"
#include "outputs/track_table.hpp"

namespace vidette {
namespace {

/// A row and the best crop for each track, when it ends.
class TrackSink final : public Sink {
 public:
  explicit TrackSink(SinkContext& context)
      : context_(context), table_(context, context.outputs.tracks) {}

  void write(const SinkItem& item) override {
    table_.put("");
    if (!item.frame) return;
    const Scene& scene = item.scene;
    start_ = startOf(scene, context_.input.settings->start);
    const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
    if (tick.jumped) endTracks(INT64_MAX);
    for (const Object& object : scene.objects) {
      // In an image, each object is its own story.
      if (!object.trackingId && !context_.input.still) continue;
      Followed& track = tracks_[object.trackingId.value_or(object.id)];
      track.aliveNs = tick.timeNs;
      if (object.predicted) continue;
      track.story.add(object, scene);
      if (!context_.outputs.snapshots.empty()) keepIfBest(track, object, item);
    }
    for (const std::uint64_t id : scene.hiddenTracks) {
      if (const auto track = tracks_.find(id); track != tracks_.end())
        track->second.aliveNs = tick.timeNs;
    }
    endTracks(tick.timeNs - kTrackGraceNs);
  }

  void gap(const Scene& /*news*/) override { endTracks(INT64_MAX); }
  void close() override { endTracks(INT64_MAX); }

 private:
  struct Followed {
    TrackStory story{};
    Image best{};
    float quality = 0;
    std::int64_t aliveNs = 0;
  };

  void keepIfBest(Followed& track, const Object& object, const SinkItem& item) const {
    constexpr float kWorthACopy = 1.05F;
    const float quality = qualityOf(object, item.scene.size);
    if (quality < kWorthACopy * track.quality) return;
    track.best = context_.pictures.ofObject(object, item.frame);
    track.quality = quality;
  }

  void endTracks(std::int64_t aliveBeforeNs) {
    for (auto entry = tracks_.begin(); entry != tracks_.end();) {
      if (entry->second.aliveNs >= aliveBeforeNs) {
        ++entry;
        continue;
      }
      const auto ended = tracks_.extract(entry++);
      Followed& track = ended.mapped();
      try {
        if (!track.best.rgb.empty())
          track.story.snapshot = context_.pictures.save(track.best, std::to_string(ended.key()));
      } catch (const Error& error) {
        context_.report(error.what());
      }
      table_.put(track.story.row(context_.input.id, start_));
    }
  }

  SinkContext& context_;
  TableWriter table_;
  std::map<std::uint64_t, Followed> tracks_;
  Timeline timeline_;
  StartTime start_;
};

}  // namespace

std::unique_ptr<Sink> openTracks(SinkContext& context) {
  const bool wanted = !context.outputs.tracks.empty() || !context.outputs.snapshots.empty();
  return wanted ? std::make_unique<TrackSink>(context) : nullptr;
}

}  // namespace vidette
