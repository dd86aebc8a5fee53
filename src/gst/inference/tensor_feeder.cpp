#include "gst/base/convert_element.hpp"
#include "gst/inference/feeder.hpp"

namespace vidette {
namespace {

/// Gives a model the tensors of a buffer, and makes a buffer of its outputs.
class TensorFeeder final : public Feeder {
 public:
  explicit TensorFeeder(std::shared_ptr<const ModelInfo> model) : model_(std::move(model)) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const auto batch = std::make_shared<TensorBatch>(readTensors(buffer, stream.caps()));
    batch->model = model_;
    Work work;
    for (TensorFrame& frame : batch->frames) {
      if (overloaded && !frame.items.empty()) {
        ++work.skipped;
        frame.record.scene.inferred =
            frame.record.scene.inferred && frame.items[0].share.objectId >= 0;
        frame.items.clear();
      }
      for (TensorItem& item : frame.items) {
        const auto inputs = std::make_shared<std::vector<HeldTensor>>(std::move(item.tensors));
        if (!frame.located) item.placement.input = model_->trialSize;
        work.tasks.push_back({{.placement = item.placement, .tensors = *inputs}, inputs});
      }
    }
    work.attach = [batch](BufferRef& out, std::span<Scene> results) {
      auto result = results.begin();
      for (TensorFrame& frame : batch->frames) {
        for (TensorItem& item : frame.items) {
          item.tensors.clear();
          for (const SharedTensor& output : (result++)->tensors)
            item.tensors.push_back(HeldTensor::of(output));
        }
      }
      BufferRef made = makeTensorBuffer(std::move(*batch));
      copyTimes(out.get(), made.get());
      out = std::move(made);
    };
    return work;
  }

 private:
  std::shared_ptr<const ModelInfo> model_;
};

}  // namespace

std::unique_ptr<Feeder> makeTensorFeeder(std::shared_ptr<const ModelInfo> model) {
  return std::make_unique<TensorFeeder>(std::move(model));
}

}  // namespace vidette
