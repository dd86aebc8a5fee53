#include "gst/inference/infer_caps.hpp"

#include "gst/meta/batch.hpp"
#include "gst/meta/tensor_stream.hpp"
#include "gst/support/pads.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {

std::string mediaFor(const ModelInfo& model) {
  return model.sound ? kSoundCaps : concat(kPixelCaps, "; ", kGlCaps, "; ", kBatchCaps);
}

std::string InferCaps::anything() {
  return concat(kPixelCaps, "; ", kGlCaps, "; ", kSoundCaps, "; ", kBatchCaps, "; ", kTensorCaps);
}

bool InferCaps::getsTensors(GstPad* sink, const GstCaps* downstream) {
  const CapsRef offered(gst_pad_peer_query_caps(sink, parseCaps(anything()).get()));
  const auto has = [](const GstCaps* caps, const char* media) {
    return gst_caps_can_intersect(caps, parseCaps(media).get()) != 0;
  };
  // Our elements offer video beside their tensors. What offers sound too would offer anything.
  return has(offered.get(), kTensorCaps) && !has(offered.get(), kSoundCaps) &&
         (has(downstream, kTensorCaps) || !has(offered.get(), kPixelCaps));
}

InferCaps::InferCaps() : own_(parseCaps(anything())) {}

InferCaps::InferCaps(const Model& model, bool tensorsIn, const GstCaps* downstream)
    : own_(parseCaps(tensorsIn ? kTensorCaps : mediaFor(model.info))),
      tensorsIn_(tensorsIn),
      outputs_(tensorsIn ? model.network->outputs
                         : model.info.inputs.withoutState(model.network->outputs)) {
  for (TensorInfo& output : outputs_) {
    const bool hasBatch =
        output.shape.size() > 1 && (output.shape[0] == kDynamic ||
                                    std::cmp_equal(output.shape[0], model.info.inputs.fixedBatch));
    if (hasBatch) output.shape[0] = 1;
    if (model.options.undecoded && output.quantization != Quantization{})
      output.type = DataType::Float32;
  }
  if (!tensorsIn && !model.info.sound && (model.options.undecoded || model.family().name == "raw"))
    raw_.emplace(model.stage(), outputs_, downstream);
}

CapsRef InferCaps::across(const GstCaps* other) const {
  if (gst_caps_is_any(other)) return share(own_.get());
  CapsRef passed(gst_caps_copy(other));
  for (guint i = 0; i < gst_caps_get_size(passed.get()); ++i) {
    GstStructure* structure = gst_caps_get_structure(passed.get(), i);
    if (gst_structure_has_name(structure, kTensorCaps)) gst_structure_remove_all_fields(structure);
    gst_structure_remove_field(structure, "tensors");
  }
  return CapsRef(gst_caps_intersect_full(passed.get(), own_.get(), GST_CAPS_INTERSECT_FIRST));
}

CapsRef InferCaps::outputFor(GstCaps* input) const {
  if (tensorsIn_) return tensorCaps(outputs_);
  return raw_ && isNamed(input, "video/x-raw") ? raw_->addTo(input) : share(input);
}

}  // namespace vidette
