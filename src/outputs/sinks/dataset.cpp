#include "outputs/sink.hpp"

namespace vidette {
namespace {

/// Offers the dataset an inferred frame each second.
class DatasetSink final : public Sink {
 public:
  explicit DatasetSink(SinkContext& context) : context_(context) {
    context.lease->dataset->expect(context.classes.all);
  }

  void write(const SinkItem& item) override {
    if (!item.frame) return;
    const Scene& scene = item.scene;
    const std::int64_t timeNs = timeline_.advance(scene.ptsNs).timeNs;
    if (!scene.inferred || timeNs < dueNs_) return;
    dueNs_ = timeNs + kSecondNs;
    context_.lease->dataset->add(context_.pictures.cut(kEverywhere, item.frame), scene);
  }

 private:
  SinkContext& context_;
  Timeline timeline_;
  std::int64_t dueNs_ = INT64_MIN;
};

}  // namespace

std::unique_ptr<Sink> openDataset(SinkContext& context) {
  return context.lease->dataset ? std::make_unique<DatasetSink>(context) : nullptr;
}

}  // namespace vidette
