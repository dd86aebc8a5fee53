#include "gst/split/frame_decoder.hpp"

#include "core/objects.hpp"
#include "model/decoding.hpp"
#include "model/plausibility.hpp"
#include "model/readers/readers.hpp"
#include "model/runner.hpp"

namespace vidette {
namespace {

std::vector<Tensor> viewsOf(const TensorItem& item) {
  std::vector<Tensor> views;
  for (const HeldTensor& tensor : item.tensors) views.push_back(tensor.view);
  return views;
}

}  // namespace

FrameDecoder::FrameDecoder(Setup setup)
    : setup_(std::move(setup)), given_(givenFacts(setup_.options)) {
  requireKnownFamily(given_);
}

void FrameDecoder::reset() {
  sounds_.reset();
  stabilizers_.clear();
}

void FrameDecoder::change(const ModelOptions& options) {
  if (decoder_) {
    spec_ = withChoicesOf(options, spec_, recognition_);
    decoder_ = recognition_.makeDecoder(spec_);
  } else {
    settled_ = false;
  }
  setup_.options = options;
}

Size FrameDecoder::inputSizeOf(const TensorItem& item) const {
  const Size described = given_.inputSize.value.value_or(InputSize{}).size;
  if (item.placement.input != Size{}) return item.placement.input;
  return described != Size{} ? described : Size{640, 640};
}

void FrameDecoder::settle(const TensorItem& item, const ModelInfo* model) {
  Description facts = model != nullptr ? model->facts : given_;
  const auto prefer = [&](auto fact) {
    if ((given_.*fact).value) facts.*fact = given_.*fact;
  };
  prefer(&Description::labels);
  prefer(&Description::settings);
  prefer(&Description::family);
  const std::filesystem::path file = model != nullptr ? model->file : "model";
  if (setup_.signal) {
    spec_ = externalDecoding(setup_.options, file, facts);
    findsObjects_ = setup_.signal->findsObjects();
  } else {
    // What was settled when the model was loaded holds, so that both ways give the same results.
    const bool known = model != nullptr && model->recognition.makeDecoder &&
                       facts.family.value == model->family().name;
    const std::vector<Tensor> outputs = viewsOf(item);
    const Recognition recognition =
        known ? model->recognition
              : recognize({outputs, inputSizeOf(item)}, model != nullptr && model->sound, facts);
    std::vector<std::string> assumptions;
    spec_ = settleDecoding(recognition, setup_.options, file, facts, assumptions);
    for (const std::string& assumption : assumptions)
      setup_.warn(file.filename().string() + " " + assumption);
    findsObjects_ = recognition.family->findsObjects();
    if (model != nullptr) {
      spec_.pixels = model->preprocess.normalization;
      spec_.order = model->preprocess.order;
    }
    recognition_ = recognition;
    decoder_ = recognition.makeDecoder(spec_);
  }
  spec_.tensorsToMake = setup_.tensorsToMake;
  settled_ = true;
}

Scene FrameDecoder::decodeItem(const TensorFrame& frame, std::size_t index) {
  const TensorItem& item = frame.items[index];
  const Given input{inputSizeOf(item), item.placement.content};
  Scene found;
  if (setup_.signal) {
    setup_.signal->emit(frame, index, input, spec_, found);
  } else {
    decoder_->decode(viewsOf(item), input, found);
    if (const std::string doubt = decoder_->doubt();
        !doubt.empty() && !std::exchange(doubted_, true))
      setup_.warn(spec_.stage + " " + describeDoubt(recognition_.family->name, doubt));
  }
  if (frame.record.scene.durationNs) return found;
  mapBack(found, frame.located ? item.placement : Placement{Rect::of(input.size)});
  if (item.share.trusted) mapObjects(found, {}, *item.share.trusted);
  if (setup_.stabilize) stabilizers_[frame.stream.value_or(0)].steady(found.objects);
  return found;
}

SceneRecord FrameDecoder::decode(const TensorFrame& frame,
                                 const std::shared_ptr<const ModelInfo>& model) {
  SceneRecord record = frame.record;
  Scene& scene = record.scene;
  if (!frame.items.empty() && !settled_) settle(frame.items[0], model.get());
  if (!frame.located) {
    scene.size = inputSizeOf(frame.items.empty() ? TensorItem{} : frame.items[0]);
    scene.inferred = !frame.items.empty();
    record.offeredToModel = true;
  }
  for (std::size_t i = 0; i < frame.items.size(); ++i) {
    Scene found = decodeItem(frame, i);
    const int parent = frame.items[i].share.objectId;
    if (findsObjects_) record.chainedStage = parent >= 0 ? spec_.stage : "";
    if (parent < 0) {
      absorb(scene, std::move(found));
    } else if (Object* object = findObject(scene, parent)) {
      absorb(*object, std::move(found));
    }
  }
  if (setup_.stabilize && !frame.items.empty()) stabilizers_[frame.stream.value_or(0)].endFrame();
  if (scene.durationNs && model && model->sound) {
    if (!sounds_) sounds_.emplace(*model->sound);
    sounds_->update(scene, frame.lastWindow);
  }
  numberNewObjects(scene);
  return record;
}

}  // namespace vidette
