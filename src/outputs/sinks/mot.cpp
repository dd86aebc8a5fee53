#include "analytics/track_refiner.hpp"
#include "outputs/sink.hpp"
#include "outputs/tables.hpp"

namespace vidette {
namespace {

class MotSink final : public Sink {
 public:
  explicit MotSink(const SinkContext& context)
      : input_(context.input), table_(input_.mot, "", false, context.host) {}

  void write(const SinkItem& item) override {
    if (item.isSound()) return;
    const bool tracked = input_.settings->track && !input_.still;
    ++frames_;
    if (tracked && input_.settings->outputs.refine) {
      refiner_.add(item.scene, frames_);
      return table_.write("");  // So the file is replaced even if nothing is found.
    }
    std::string rows = motRows(item.scene, frames_, tracked);
    if (input_.live()) return table_.post(std::move(rows));
    table_.write(rows);
  }

  void close() override {
    refiner_.finish(
        [&](const Scene& scene, std::int64_t frame) { table_.write(motRows(scene, frame, true)); });
    table_.drain();
  }

 private:
  const Input& input_;
  TableFile table_;
  TrackRefiner refiner_;
  std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Sink> openMot(SinkContext& context) {
  return context.input.mot.empty() ? nullptr : std::make_unique<MotSink>(context);
}

}  // namespace vidette
