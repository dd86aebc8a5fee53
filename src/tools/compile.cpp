#include <algorithm>
#include <array>
#include <cmath>

#include "gst/support/initialize.hpp"
#include "job/checks.hpp"
#include "job/overwrite_guard.hpp"
#include "model/compiled.hpp"
#include "model/model_file.hpp"
#include "tools/calibration.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "vidette/model_tools.hpp"

namespace vidette {
namespace {

constexpr int kMaxBatch = 256;

void check(const CompileJob& job) {
  if (!job.output.ends_with(".vdtm"))
    fail<UsageError>("the output is ", job.output, "; expected a name that ends in .vdtm");
  if (std::ranges::count(std::array{"fp32", "bf16", "fp16", "int8"}, job.precision) == 0)
    fail<UsageError>("the precision is '", job.precision, "'; expected fp32, bf16, fp16 or int8");
  if ((job.precision == "int8") == job.calibration.empty())
    fail<UsageError>("int8 needs a video to calibrate on, and no other precision does");
  if (job.batch < 0 || job.batch > kMaxBatch)
    fail<UsageError>("the batch is ", job.batch, "; expected 1 to ", kMaxBatch);
  OverwriteGuard guard;
  guard.addInputs(job.stage);
  guard.addInput(job.calibration);
  guard.addOutput(job.output);
  guard.addOutput(manifestOf(job.output));
}

void addShape(const std::string& text, const std::vector<TensorInfo>& inputs,
              std::map<std::string, Shape>& shapes) {
  const std::size_t colon = text.rfind(':');  // TensorFlow's names have colons of their own.
  const auto input = std::ranges::find(inputs, text.substr(0, colon), &TensorInfo::name);
  Shape shape;
  for (const std::string_view piece : split(std::string_view(text).substr(colon + 1), ',')) {
    const double extent = parseNumber(trim(piece)).value_or(0);
    shape.push_back(extent <= kMaxInputSide && extent == std::floor(extent)
                        ? static_cast<std::int64_t>(extent)
                        : 0);
  }
  if (input == inputs.end() || shape.size() != input->shape.size() || std::ranges::min(shape) < 1) {
    fail<UsageError>("found the input shape '", text,
                     "'; expected NAME:D1,D2,... for an input such as ", describe(inputs.front()));
  }
  shapes[input->name] = shape;
}

LoadOptions settingsFor(const CompileJob& job, const std::vector<TensorInfo>& inputs) {
  LoadOptions settings;
  for (const std::string& text : job.inputShapes) addShape(text, inputs, settings.inputShapes);
  for (const TensorInfo& input : inputs) {
    if (job.batch > 0)
      settings.inputShapes.emplace(input.name, input.shape).first->second.at(0) = job.batch;
  }
  return settings;
}

}  // namespace

std::string compileModel(const CompileJob& job, const NoteCallback& note) {
  initializeGStreamer();  // For its log.
  check(job);
  ModelOptions options = ModelOptions{job.stage};
  const Model plain = Model::load(options, note);
  if (formatOf(plain.file) == ModelFormat::Compiled)
    fail(plain.file.string(), " is compiled already. Give the original model file.");
  // LiteRT cannot store what it has prepared.
  if (options.backend == "auto" && plain.backend == "litert") options.backend = "openvino";
  if (job.precision.ends_with("16")) options.precision = job.precision;
  const LoadOptions settings = settingsFor(job, plain.network->inputs);
  const Notify quiet = [](const std::string& /*repeated*/) {};
  Model model = Model::load(options, quiet, settings);
  if (model.strays)
    note(concat("on ", model.backend, " in ", options.precision,
                " the model gives different results than on its reference backend"));

  const PartialFile quantized(job.output + ".int8");
  if (job.precision == "int8") {
    note("calibrating on " + job.calibration);
    const Calibration calibration(job.calibration);
    calibration.quantize(model, quantized.path());
    Model smaller = Model::load(options, quiet, settings,
                                Graph{quantized.path(), model.graph.size, model.graph.step});
    note(calibration.compare(model, smaller));
    model = std::move(smaller);
  }

  storeCompiled(model, job.output);
  return model.backend;
}

}  // namespace vidette
