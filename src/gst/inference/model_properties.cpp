#include "gst/inference/model_properties.hpp"

#include "core/decoder_spec.hpp"

namespace vidette {

void declareDecoderProperties(Properties& properties, ModelOptions& model) {
  properties.text("model-info", "A file that describes the model", model.modelInfo);
  properties.text("labels", "A file of class names", model.labels);
  properties.list("classes", "The names or ids of the classes to keep, with commas", model.classes);
  properties.fraction("confidence-threshold", "The least score of a result", model.confidence,
                      kUsualConfidence);
  properties.fraction("nms-threshold", "The overlap at which the weaker box goes",
                      model.nmsThreshold, kUsualNmsThreshold);
  properties.number("results", "The most results for a frame (0: all)", model.results, 0, 1000);
  properties.text("module", "The model's family, where it does not show it", model.module);
  properties.text("settings", "For the family's decoder: a file, or JSON text", model.settings);
  properties.text("alphabet", "The characters that text may have", model.alphabet);
  properties.text("pattern", "A regular expression that text must match whole", model.pattern);
}

void declareModelProperties(Properties& properties, ModelOptions& model) {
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
  properties.text("gallery", "A folder of pictures to name embeddings by", model.gallery);
}

}  // namespace vidette
