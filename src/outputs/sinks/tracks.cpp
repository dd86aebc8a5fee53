#include "core/open_tracks.hpp"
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
    if (item.isSound()) return;
    start_ = startOf(item.scene, context_.input.settings->start);
    const auto follow = [&](const Object& object, Followed& track) {
      if (object.predicted) return;
      track.story.add(object, item.scene);
      if (!context_.outputs.snapshots.empty()) keepIfBest(track, object, item);
    };
    tracks_.update(item.scene, follow, context_.input.still);
  }

  void gap(const Scene& /*news*/) override { tracks_.endAll(); }
  void close() override { tracks_.endAll(); }

 private:
  struct Followed {
    TrackStory story{};
    Image best{};
    float quality = 0;
  };

  void keepIfBest(Followed& track, const Object& object, const SinkItem& item) const {
    constexpr float kWorthACopy = 1.05F;
    const float quality = qualityOf(object, item.scene.size);
    if (quality < kWorthACopy * track.quality) return;
    track.best = context_.pictures.ofObject(object, item.frame);
    track.quality = quality;
  }

  void end(std::uint64_t id, Followed& track) {
    if (track.story.frames == 0) return;
    try {
      if (!track.best.rgb.empty())
        track.story.snapshot = context_.pictures.save(track.best, std::to_string(id));
    } catch (const Error& error) {
      context_.report(error.what());
    }
    table_.put(track.story.row(context_.input.id, start_));
  }

  SinkContext& context_;
  TableWriter table_;
  OpenTracks<Followed> tracks_{std::bind_front(&TrackSink::end, this)};
  StartTime start_;
};

}  // namespace

std::unique_ptr<Sink> openTracks(SinkContext& context) {
  const bool wanted = !context.outputs.tracks.empty() || !context.outputs.snapshots.empty();
  return wanted ? std::make_unique<TrackSink>(context) : nullptr;
}

}  // namespace vidette
