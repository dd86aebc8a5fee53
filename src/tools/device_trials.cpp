#include <algorithm>
#include <cmath>

#include "backends/registry.hpp"
#include "gst/support/initialize.hpp"
#include "model/loader.hpp"
#include "model/speed_trial.hpp"
#include "model/trial.hpp"
#include "tools/video_trials.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

double framesPerSecondOf(const Model& model) {
  constexpr int kRounds = 3;
  double seconds = secondsForRun(model);
  for (int round = 1; round < kRounds && seconds < 0.5; ++round)
    seconds = std::min(seconds, secondsForRun(model));
  return static_cast<double>(model.workers) / seconds;
}

/// Absolute for small values, and relative for large ones.
double greatestDifference(const Answer& a, const Answer& b) {
  double greatest = 0;
  for (std::size_t output = 0; output < std::min(a.outputs.size(), b.outputs.size()); ++output) {
    const std::vector<float> first = toFloats(a.outputs[output]);
    const std::vector<float> second = toFloats(b.outputs[output]);
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
      if (std::isnan(first[i]) != std::isnan(second[i])) return INFINITY;
      greatest =
          std::max<double>(greatest, std::abs(first[i] - second[i]) / (1 + std::abs(first[i])));
    }
  }
  return greatest;
}

/// Inputs that are put on the device, and outputs that are left there, must change nothing.
DeviceTrial tryDeviceTensors(const Model& model) {
  InputTensors inputs(*model.network, model.info.inputs);
  inputs.reshape(std::max<std::size_t>(model.info.inputs.fixedBatch, 1), model.info.trialSize);
  fillWith(inputs.item(0), std::array{0.1F, 0.9F, 0.4F, 0.7F, 0.2F});
  std::vector<Tensor> bound;
  for (const Tensor& input : inputs.all())
    bound.push_back({input.info, nullptr, model.network->upload(input)});
  const std::unique_ptr<Request> request = model.network->createRequest();
  Answer kept;
  Answer plain;
  for (const Tensor& output : request->runOnDevice(bound)) kept.outputs.push_back(copyOf(output));
  for (const Tensor& output : request->run(inputs.all())) plain.outputs.push_back(copyOf(output));
  const bool same = greatestDifference(kept, plain) < 1e-3;
  return {"device tensors", model.network->device,
          same ? Check::Status::Good : Check::Status::Broken,
          concat("tensors kept on the device give ", same ? "the same" : "different", " outputs")};
}

void tryInference(const Stage& stage, const Notify& note, std::vector<DeviceTrial>& trials) {
  ModelOptions options{stage};
  options.device = "cpu";
  options.precision = "fp32";
  options.inputShape = "native";
  const Model cpu = Model::load(options, note);
  const Answer reference = answerToTrial(*cpu.network, cpu.info);
  const double cpuPerSecond = framesPerSecondOf(cpu);
  options.precision = stage.precision;
  const std::size_t before = trials.size();
  for (const std::string& backend : candidateBackends(cpu.file, stage.backend)) {
    std::vector<DeviceState> devices;
    try {
      devices = backendNamed(backend).devices();
    } catch (const Error&) {
      continue;  // The list of devices says why.
    }
    for (const DeviceState& device : devices) {
      if (!device.usable || device.name == "cpu") continue;
      options.backend = backend;
      options.device = device.name;
      try {
        const Model model = Model::load(options, note);
        const double difference =
            greatestDifference(reference, answerToTrial(*model.network, model.info));
        trials.push_back({"inference", device.name,
                          model.strays ? Check::Status::Broken : Check::Status::Good,
                          concat(cpu.stage(), " differs by ", formatFixed(difference, 5),
                                 " at most, on ", device.detail),
                          framesPerSecondOf(model), cpuPerSecond});
        if (!model.network->memory.empty()) trials.push_back(tryDeviceTensors(model));
      } catch (const std::exception& error) {
        trials.push_back({"inference", device.name, Check::Status::Broken, error.what()});
      }
    }
  }
  if (trials.size() == before)
    trials.push_back({"inference", "-", Check::Status::Limited,
                      "there is no device for it but the CPU", 0, cpuPerSecond});
}

}  // namespace

std::vector<DeviceTrial> testDevices(const Stage& stage, const NoteCallback& note) {
  initializeGStreamer();
  std::vector<DeviceTrial> trials;
  tryInference(stage, note, trials);
  for (const auto& [step, run] :
       {std::pair("shaders", &tryShaders), {"video", &tryVideoHardware}}) {
    try {
      std::ranges::move(run(), std::back_inserter(trials));
    } catch (const Error& error) {
      trials.push_back({step, "-", Check::Status::Limited, error.what()});
    }
  }
  return trials;
}

}  // namespace vidette
