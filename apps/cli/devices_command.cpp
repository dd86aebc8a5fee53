#include <format>
#include <iostream>

#include "console.hpp"
#include "options.hpp"
#include "vidette/devices.hpp"

namespace vidette::cli {
namespace {

const char* markOf(Check::Status status) {
  return status == Check::Status::Good ? "ok" : status == Check::Status::Limited ? "no" : "WRONG";
}

/// Those whose subject has the word.
int printDevices(const std::string& word) {
  for (const Check& check : listDevices()) {
    if (check.subject.find(word) == std::string::npos) continue;
    std::cout << std::format("{:<3} {:<23} {}\n", markOf(check.status), check.subject,
                             printable(check.detail));
  }
  return kSuccess;
}

int printTrials(const Stage& stage) {
  std::cout << "vidette " << version() << "\n";
  printDevices("");
  std::cout.flush();
  const auto rate = [](double perSecond) {
    return perSecond > 0 ? std::format("{:.1f}", perSecond) : "-";
  };
  constexpr std::string_view kRow = "{:<5} {:<15} {:<12} {:>8} {:>8}  {}\n";
  const std::vector<DeviceTrial> trials = testDevices(stage, printNote);
  std::cout << "\n" << std::format(kRow, "", "STEP", "DEVICE", "FPS", "CPU FPS", "RESULT");
  int status = kSuccess;
  for (const DeviceTrial& trial : trials) {
    std::cout << std::format(kRow, markOf(trial.status), trial.step, trial.device,
                             rate(trial.perSecond), rate(trial.cpuPerSecond),
                             printable(trial.detail));
    if (trial.status == Check::Status::Broken) status = kFailure;
  }
  return status;
}

}  // namespace

void addDevices(CLI::App& parent, Command& command) {
  CLI::App& app = *parent.add_subcommand("devices", "List, install or test GPUs and NPUs");
  app.require_subcommand(0, 1);
  app.callback([&command] {
    if (!command) command = [] { return printDevices(""); };
  });

  const auto name = std::make_shared<std::string>();
  CLI::App& adding = *app.add_subcommand(
      "add", "Install an ONNX Runtime execution provider for a GPU or NPU into the cache");
  adding.add_option("name", *name, "Provider: cuda, tensorrt, migraphx, qnn, openvino or webgpu")
      ->required();
  adding.callback([&command, name] {
    command = [name] {
      addDevice(*name, printNote);
      return printDevices("onnxruntime " + *name);
    };
  });

  const auto stage = std::make_shared<Stage>();
  CLI::App& testing = *app.add_subcommand(
      "test",
      "Test decoding, inference, drawing and encoding on each device, and compare with the CPU");
  addStageOptions(testing, *stage, {"model", "model-info", "module", "backend", "precision"});
  testing.callback([&command, stage] { command = [stage] { return printTrials(*stage); }; });
}

}  // namespace vidette::cli
