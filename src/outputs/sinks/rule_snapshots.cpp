#include "outputs/sink.hpp"

namespace vidette {
namespace {

class RuleSnapshotSink final : public Sink {
 public:
  explicit RuleSnapshotSink(SinkContext& context) : context_(context) {}

  void write(const SinkItem& item) override {
    Scene& scene = item.scene;
    for (Event& event : scene.events) {
      const auto object = std::ranges::find(scene.objects, event.trackingId, &Object::trackingId);
      if (event.type != "rule" || object == scene.objects.end()) continue;
      event.snapshot = context_.pictures.save(context_.pictures.ofFrame(*object, item.frame),
                                              "event_" + event.id);
    }
  }

 private:
  SinkContext& context_;
};

}  // namespace

std::unique_ptr<Sink> openRuleSnapshots(SinkContext& context) {
  return context.outputs.snapshots.empty() ? nullptr : std::make_unique<RuleSnapshotSink>(context);
}

}  // namespace vidette
