#include <utility>

#include "analytics/sound_events.hpp"
#include "core/fail.hpp"
#include "core/objects.hpp"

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
    if (!info) fail("the model listens, but the stream is not sound");
    stream.hear();
    if (std::exchange(generation_, stream.generation()) != stream.generation()) sequence_ = 0;
    return workFor(windows_.take(buffer, *info, stream.streamTimeOf(buffer)), overloaded);
  }

  Work finish() override { return workFor(windows_.finish(), false); }

 private:
  struct Heard {
    Scene scene;
    bool last;
  };

  Work workFor(std::vector<SoundWindow> windows, bool overloaded) {
    Work work;
    if (windows.empty()) return work;
    std::vector<Heard> heard;
    work.endsRun = windows.back().last;
    for (SoundWindow& window : windows) {
      const bool due = cadence_.isDue(overloaded, work);
      heard.push_back({{.generation = generation_,
                        .sequence = sequence_++,
                        .ptsNs = window.startNs,
                        .inferred = due,
                        .durationNs = window.durationNs},
                       window.last});
      if (!due) continue;
      const auto samples = std::make_shared<std::vector<float>>(std::move(window.samples));
      work.tasks.push_back({Sample::of(spec_, *samples), samples});
    }
    work.attach = [events = events_, heard](BufferRef& buffer, std::span<Scene> results) {
      SoundRecord record = soundRecordOf(buffer.get());
      auto result = results.begin();
      for (const Heard& window : heard) {
        Scene& scene = record.windows.emplace_back(window.scene);
        scene.source = record.source;
        if (scene.inferred) absorb(scene, std::move(*result++));

        events->update(scene, window.last);
      }
      setSoundRecord(buffer, std::move(record));
    };
    return work;
  }

  SoundSpec spec_;
  Cadence cadence_;
  SoundWindows windows_;
  std::shared_ptr<SoundEvents> events_;  ///< The source task's.
  std::uint64_t generation_ = 0;
  std::uint64_t sequence_ = 0;
};

}  // namespace

std::unique_ptr<Feeder> makeSoundFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<SoundFeeder>(model.sound.value_or(SoundSpec{}), options.interval);
}

}  // namespace vidette
