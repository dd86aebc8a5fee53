// A loadable decoder that keeps the best box of each class of a YOLOv8 model.

#include <algorithm>

#include "vidette/module.hpp"
#include "vidette/module_json.hpp"
#include "vidette/module_labels.hpp"

namespace {

class BestBox final : public IModule {
 public:
  explicit BestBox(LogCallback logger) : logger_(std::move(logger)) {}

  std::string Caps() override {
    return R"({"type": "object-detection",
               "tensors": [{"format": ["FLOAT32"], "dimensions": [[1, [5, 1004], [1, 42840]]]}]})";
  }

  bool Configure(const std::string& labels, const std::string& settings) override {
    if (!labels_.LoadFromFile(labels)) {
      LOG(logger_, kError, "cannot read the labels '%s'", labels.c_str());
      return false;
    }
    if (const JsonValue::Ptr json = JsonValue::Parse(settings))
      least_ = json->GetNumber("confidence");
    return true;
  }

  bool Process(const Tensors& tensors, Dictionary& mlparams, std::any& output) override {
    const auto region = std::any_cast<Region>(mlparams["input-tensor-region"]);
    const auto* values = static_cast<const float*>(tensors[0].data);
    const std::size_t count = tensors[0].dimensions[2];
    for (std::uint32_t row = 4; row < tensors[0].dimensions[1]; ++row) {
      const float* scores = values + row * count;
      const float* best = std::max_element(scores, scores + count);
      if (100 * *best < least_) continue;
      const float* box = values + (best - scores);
      const float left = (box[0] - box[2 * count] / 2 - region.x) / region.width;
      const float top = (box[count] - box[3 * count] / 2 - region.y) / region.height;
      ObjectDetection found(labels_.GetLabel(row - 4), 100 * *best, left, top,
                            left + box[2 * count] / region.width,
                            top + box[3 * count] / region.height);
      found.color = labels_.GetColor(row - 4);
      found.xtraparams = Dictionary{{"anchor", static_cast<std::int32_t>(best - scores)}};
      std::any_cast<ObjectDetections&>(output).push_back(std::move(found));
    }
    return true;
  }

 private:
  LogCallback logger_;
  LabelsParser labels_;
  double least_ = 50;
};

}  // namespace

IModule* NewModule(LogCallback logger) {
  return new BestBox(std::move(logger));
}
