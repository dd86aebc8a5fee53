#include "gst/inference/model_properties.hpp"

#include "core/decoder_spec.hpp"
#include "core/rect.hpp"
#include "decoders/external/external.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// Listing modules runs their code, so only gst-inspect does it.
const char* moduleBlurb() {
  const std::string blurb =
      "The model's family or a loadable module, where the model does not show it";
  const bool inspected = orEmpty(g_get_prgname()).starts_with("gst-inspect");
  return g_intern_string((inspected ? blurb + ":" + validUtf8(describeFamilies()) : blurb).c_str());
}

}  // namespace

void declareDecoderProperties(Properties& properties, ModelOptions& model) {
  properties.text("model-info", "A file that describes the model", model.modelInfo);
  properties.text("labels", "A file of class names", model.labels);
  properties.list("classes", "The names or ids of the classes to keep, with commas", model.classes);
  properties.fraction("confidence-threshold", "The least score of a result", model.confidence,
                      kUsualConfidence);
  properties.fraction("nms-threshold", "The overlap at which the weaker box goes",
                      model.nmsThreshold, kUsualNmsThreshold);
  properties.number("results", "The most results for a frame (0: all)", model.results, 0, 1000);
  properties.text("module", moduleBlurb(), model.module);
  properties.text("settings", "For the family's decoder: a file, or JSON text", model.settings);
  properties.text("alphabet", "The characters that text may have", model.alphabet);
  properties.text("pattern", "A regular expression that text must match whole", model.pattern);
}

void Selection::declare(Properties& properties) {
  properties.number("inference-interval", "Infer on every Nth frame", interval, 1, 100000);
  properties.choice("inference-region", "What the model is shown", region, "VdtInferenceRegion",
                    {{"full-frame", "The whole frame"}, {"roi-list", "Each object"}});
  properties.list(
      "object-class",
      "For roi-list: the labels of the objects, with commas (unset: those of the latest stage)",
      objectClasses);
}

void InferSettings::declare(Properties& properties) {
  selection.declare(properties);
  properties.text("model-instance-id", "Elements with one id share one loaded model", instanceId);
  properties.choice("overload", "What to do with frames that come too fast", overload,
                    "VdtOverload",
                    {{"auto", "Skip for a live source, else wait"},
                     {"wait", "Hold upstream back"},
                     {"skip", "Pass frames on without inference"}});
  properties.number("reclassify-interval",
                    "For roi-list: keep a track's result for this many frames (0: for good)",
                    refresh, 0, 100000);
  properties.flag("tiles", "Also look at a large frame in overlapping tiles, for small objects",
                  tiles);
  properties.number("tile-size", "A tile's longer side, in pixels (0: by the model's input)",
                    tileSize, 0, kMaxPictureSide);
  declareDecoderProperties(properties, model);
  properties.text("model", "A model file, or a name in the catalog", model.model);
  properties.text("backend", "The inference runtime, or auto", model.backend);
  properties.text("device", "auto, cpu, gpu:0, a provider's name or a GPU's index", model.device);
  properties.list("backend-options", "KEY=VALUE settings of the runtime, with commas",
                  model.backendOptions);
  properties.number("batch-size", "Frames in one run of the model", model.batchSize, 1, 256);
  properties.number("batch-timeout", "Milliseconds to wait for a full batch", model.batchTimeoutMs,
                    0, 10000);
  properties.number("workers", "Runs of the model at one time (0: by the cores)", model.workers, 0,
                    256);
  properties.number("threads", "Threads for each run (0: by the cores)", model.threads, 0, 256);
  properties.text("input-shape",
                  "auto: the picture's aspect ratio where the model allows; native; or WxH",
                  model.inputShape);
  properties.flag("low-latency",
                  "Choose workers and threads for the time of one frame, not for many",
                  model.lowLatency);
  properties.flag("motion", "Infer only where the picture has changed, and keep still objects",
                  motion);
  properties.text("gallery", "A folder of pictures to name embeddings by", model.gallery);
}

}  // namespace vidette
