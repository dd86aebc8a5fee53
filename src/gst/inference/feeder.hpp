#pragma once

#include "analytics/class_limits.hpp"
#include "gst/base/stream_state.hpp"
#include "gst/meta/tensor_stream.hpp"
#include "model/executor.hpp"

namespace vidette {

/// What a model is to do for one buffer, and what becomes of the results.
struct Work {
  std::vector<Executor::Task> tasks{};  ///< Without their `done`.
  /// Called in the order of the stream with a scene for each task, on another thread.
  std::function<void(BufferRef& buffer, std::span<Scene> results)> attach{};
  std::vector<Share> shares{};  ///< For each task, for the split chain.
  bool endsRun = false;         ///< Its last window of sound is the last before a break.
  unsigned skipped = 0;         ///< Frames or windows that were due, but met an overload.
};

/// Adapts one kind of stream to an Executor. It lasts from one flush to the next.
class Feeder {
 public:
  virtual ~Feeder() = default;

  virtual Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) = 0;
  /// The work that is left when the stream ends or breaks. It goes with the last buffer.
  virtual Work finish() { return {}; }
};

/// Counts off the frames or windows between two inferences.
class Cadence {
 public:
  explicit Cadence(unsigned interval) : interval_(interval) {}

  /// Whether to infer on the next one. After an overload, the one that follows is due.
  bool isDue(bool overloaded, Work& work) {
    if (until_ > 0) {
      --until_;
      return false;
    }
    work.skipped += overloaded ? 1 : 0;
    until_ = overloaded ? 0 : interval_ - 1;
    return !overloaded;
  }

  /// Counts frames that never came.
  void pass(unsigned count) { until_ -= std::min(count, until_); }

 private:
  unsigned interval_;
  unsigned until_ = 0;
};

struct FeederOptions {
  unsigned interval = 1;

  std::vector<std::string> objectClasses{};
  unsigned refresh = 1;
  const Gallery* gallery = nullptr;
  Notify warn{};
  std::optional<unsigned> tileSize{};  ///< Set for tiles. 0 is by the model's input.
  bool motion = false;
  bool everyTurn = false;  ///< Not with `motion`.
  ClassLimits limits{};
};

/// The model, and the gallery, must outlive a feeder and its work.
std::unique_ptr<Feeder> makeFrameFeeder(const ModelInfo& model, const FeederOptions& options);
std::unique_ptr<Feeder> makeObjectFeeder(const ModelInfo& model, const FeederOptions& options);
std::unique_ptr<Feeder> makeSoundFeeder(const ModelInfo& model, const FeederOptions& options);
/// For tensors that are ready. What comes out names `model`.
std::unique_ptr<Feeder> makeTensorFeeder(std::shared_ptr<const ModelInfo> model);
/// For a container, with a feeder for each of its streams.
std::unique_ptr<Feeder> makeBatchFeeder(std::function<std::unique_ptr<Feeder>()> makeOne);

}  // namespace vidette
