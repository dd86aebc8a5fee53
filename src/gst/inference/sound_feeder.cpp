#include <utility>

#include "analytics/sound_events.hpp"
#include "core/objects.hpp"
#include "util/fail.hpp"

#include "gst/inference/feeder.hpp"
#include "gst/inference/sound_windows.hpp"
#include "gst/meta/sound_meta.hpp"

namespace vidette {
namespace {

/// Plays a model overlapping windows of a stream.
class SoundFeeder final : public Feeder {
 public:
  SoundFeeder(const SoundSpec& spec, unsigned interval)
      : spec_(spec),
        cadence_(interval),
        windows_(spec),
        events_(std::make_shared<SoundEvents>(spec)) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const std::optional<GstAudioInfo>& info = stream.sound();
    if (!info) fail("the model takes audio, but the stream is not audio");
    stream.hear();
    SoundRecord record = soundRecordOf(buffer);
    std::vector<Heard> heard;
    if (const std::uint64_t now = stream.generation() + record.generation; now != generation_) {
      name(windows_.finish(), heard);
      generation_ = now;
      sequence_ = 0;
    }
    utcOfZeroNs_ = record.utcOfZeroNs;
    std::ranges::move(record.events, std::back_inserter(unreported_));
    name(windows_.take(buffer, *info, stream.streamTimeOf(buffer)), heard);
    return workFor(std::move(heard), overloaded);
  }

  Work finish() override {
    std::vector<Heard> heard;
    name(windows_.finish(), heard);
    return workFor(std::move(heard), false);
  }

 private:
  struct Heard {
    Scene scene;
    SoundWindow window;
    std::vector<Event> fromSource;
  };

  void name(std::vector<SoundWindow> windows, std::vector<Heard>& heard) {
    for (SoundWindow& window : windows) {
      Scene scene{.generation = generation_,
                  .sequence = sequence_++,
                  .ptsNs = window.startNs,
                  .durationNs = window.durationNs};
      if (utcOfZeroNs_) scene.utcNs = *utcOfZeroNs_ + window.startNs;
      heard.push_back({std::move(scene), std::move(window), std::exchange(unreported_, {})});
    }
  }

  Work workFor(std::vector<Heard> heard, bool overloaded) {
    Work work;
    if (heard.empty()) return work;
    work.endsRun = heard.back().window.last;
    for (Heard& one : heard) {
      const auto samples = std::make_shared<std::vector<float>>(std::move(one.window.samples));
      one.scene.inferred = cadence_.isDue(overloaded, work);
      if (one.scene.inferred)
        work.tasks.emplace_back(Sample::of(spec_, *samples), samples).sample.state = state_;
      if (one.window.last) state_ = std::make_shared<CarriedState>();
    }
    work.attach = [events = events_, heard](BufferRef& buffer, std::span<Scene> results) {
      SoundRecord record = soundRecordOf(buffer.get());
      auto result = results.begin();
      for (const auto& [blank, window, fromSource] : heard) {
        Scene& scene = record.windows.emplace_back(blank);
        scene.source = record.source;
        if (scene.inferred) absorb(scene, std::move(*result++));
        events->update(scene, window.last);
        scene.events.insert(scene.events.begin(), fromSource.begin(), fromSource.end());
      }
      setSoundRecord(buffer, std::move(record));
    };
    return work;
  }

  SoundSpec spec_;
  Cadence cadence_;
  SoundWindows windows_;
  std::shared_ptr<SoundEvents> events_;  ///< The source task's.
  std::shared_ptr<CarriedState> state_ = std::make_shared<CarriedState>();
  std::uint64_t generation_ = 0;
  std::uint64_t sequence_ = 0;
  std::optional<std::int64_t> utcOfZeroNs_;
  std::vector<Event> unreported_;
};

}  // namespace

std::unique_ptr<Feeder> makeSoundFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<SoundFeeder>(model.sound.value_or(SoundSpec{}), options.interval);
}

}  // namespace vidette
