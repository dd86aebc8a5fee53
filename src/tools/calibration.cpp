#include "tools/calibration.hpp"

#include <fstream>

#include "analytics/agreement.hpp"
#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "model/catalog/scripts.hpp"
#include "model/model_file.hpp"
#include "model/runner.hpp"
#include "model/speed_trial.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

Sample wholeOf(const VideoFrame& frame, const Model& model) {
  return Sample::of(model.info, frame.view(), Rect::of(frame.view().size));
}

}  // namespace

Calibration::Calibration(const std::string& video) {
  constexpr std::size_t kMostKept = 96;
  constexpr std::size_t kMostRead = 18'000;
  initializeGStreamer();
  std::size_t index = 0;
  std::size_t stride = 1;
  // The length is not known ahead, so every other one goes whenever there are too many.
  forEachFrame(video, [&](GstSample* sample) {
    if (index % stride == 0) {
      // A copy, since a decoder may have few buffers to lend.
      const BufferRef copy(gst_buffer_copy_deep(gst_sample_get_buffer(sample)));
      frames_.push_back(mapFrame(
          SampleRef(gst_sample_new(copy.get(), gst_sample_get_caps(sample), nullptr, nullptr))
              .get()));
    }
    if (frames_.size() > kMostKept) {
      std::erase_if(frames_, [odd = true](const auto& /*frame*/) mutable { return odd = !odd; });
      stride *= 2;
    }
    return ++index < kMostRead;
  });
  constexpr std::size_t kFewest = 8;
  if (frames_.size() < kFewest)
    fail(video, " has ", frames_.size(), " frames; calibrating needs at least ", kFewest);
}

void Calibration::quantize(const Model& model, const std::filesystem::path& target) const {
  const PreprocessSpec& spec = model.info.preprocess;
  if (formatOf(model.file) != ModelFormat::Onnx || model.info.sound ||
      model.info.inputs.roles.size() != 1 || spec.type != DataType::Float32)
    fail("int8 needs an ONNX model whose one input is a float32 picture");
  const PartialFile samples(target.string() + ".samples");
  std::ofstream file(samples.path(), std::ios::binary);
  const Size size = wholeOf(*frames_.front(), model).placement.input;
  const std::size_t batch = std::max<std::size_t>(model.info.inputs.fixedBatch, 1);
  InputTensors inputs(*model.network, model.info.inputs);
  inputs.reshape(1, size);
  const Tensor tensor = inputs.item(0);
  Preprocessor preprocessor(spec);
  for (std::size_t i = 0; i < frames_.size(); i += 2) {
    const Sample sample = wholeOf(*frames_[i], model);
    if (sample.placement.input != size) continue;
    preprocessor.writePadding(sample.placement, tensor.data);
    preprocessor.writeContent(sample.image, sample.placement, tensor.data);
    file.write(static_cast<const char*>(tensor.data),
               static_cast<std::streamsize>(tensor.info.byteCount()));
  }
  if (!file.flush()) fail("cannot write ", samples.path().string());
  std::vector<std::string> arguments{model.graph.file, target, samples.path(),
                                     std::to_string(batch)};
  for (std::size_t axis = 1; axis < tensor.info.shape.size(); ++axis)
    arguments.push_back(std::to_string(tensor.info.shape[axis]));
  runExportScript("quantize.py", arguments);
}

std::string Calibration::compare(const Model& plain, const Model& quantized) const {
  RunnerClocks clocks;
  Runner before(plain, clocks);
  Runner after(quantized, clocks);
  Agreement agreement;
  for (std::size_t i = 1; i < frames_.size(); i += 2) {
    agreement.add(before.run(std::array{wholeOf(*frames_[i], plain)}).front(),
                  after.run(std::array{wholeOf(*frames_[i], quantized)}).front());
  }
  constexpr int kRuns = 8;
  const auto secondsOf = [&](const Model& model) {
    return cpuSecondsPerRun(model, wholeOf(*frames_.front(), model).placement.input, kRuns);
  };
  const std::string speed = concat(
      "int8 is ", formatFixed(secondsOf(plain) / secondsOf(quantized), 2), " times as fast. ");
  const std::optional<double> share = agreement.share();
  if (!share)
    return speed +
           "Its accuracy is not known: the float model gives no box or class in this video.";
  constexpr double kEnough = 0.9;
  return concat(speed, "On ", frames_.size() / 2, " other frames it keeps ", agreement.kept,
                " of the float model's ", agreement.wanted, " results (",
                formatFixed(100 * *share, 1), "%), and adds ", agreement.added, ".",
                *share < kEnough ? " That is a large loss: prefer the float model." : "");
}

}  // namespace vidette
