#include "gst/inference/model_properties.hpp"

#include "core/decoder_spec.hpp"
#include "decoders/external/external.hpp"
#include "gst/support/option_properties.hpp"
#include "job/options.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// Those with any of the traits, or all for 0.
void declareStageProperties(Properties& properties, Stage& stage, unsigned traits) {
  for (const Option<Stage>& option : kStageOptions) {
    if (option.property == nullptr || (traits != 0 && !option.has(traits))) continue;
    const std::string_view key = option.key;
    std::string help = option.help;
    // Listing modules runs their code, so only gst-inspect does it.
    if (key == "module" && orEmpty(g_get_prgname()).starts_with("gst-inspect"))
      help += ":" + validUtf8(describeFamilies());
    declareOption(properties, option, stage, help,
                  key == "confidence" ? kUsualConfidence : kUsualNmsThreshold);
  }
}

void declareRegion(Properties& properties, Stage& stage) {
  properties.choice(
      "inference-region",
      "Run on the whole frame (full-frame), or as a chained model on a crop of each object "
      "detected upstream (roi-list)",
      stage.chained, "VdtInferenceRegion",
      {{"full-frame", "The whole frame"}, {"roi-list", "A crop of each detected object"}});
}

}  // namespace

void declareSelectionProperties(Properties& properties, Stage& stage) {
  declareStageProperties(properties, stage, kOfSelection);
  declareRegion(properties, stage);
}

void declareDecoderProperties(Properties& properties, Stage& stage) {
  declareStageProperties(properties, stage, kOfDecoding);
}

void InferSettings::declare(Properties& properties) {
  declareStageProperties(properties, *this, 0);
  declareRegion(properties, *this);
  properties.text("model-instance-id", "Elements with the same id share one loaded model",
                  instanceId);
  properties.flag("low-latency",
                  "Choose workers and threads for the lowest latency per frame instead of the "
                  "highest throughput",
                  lowLatency);
}

}  // namespace vidette
