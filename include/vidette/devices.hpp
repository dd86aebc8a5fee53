#pragma once

#include <string>
#include <vector>

#include "vidette/model_tools.hpp"
#include "vidette/tools.hpp"

// What `vidette devices` does.

namespace vidette {

/// Lists the devices for inference, video and shaders, and what each unavailable one needs.
VIDETTE_API std::vector<Check> listDevices();

/// Installs an ONNX Runtime execution provider into the cache: cuda, tensorrt, migraphx, qnn,
/// openvino or webgpu. A process that has already loaded a model may not see it.
VIDETTE_API void addDevice(const std::string& name, const NoteCallback& note);

/// The result of testing one step on one device, compared with the CPU.
struct DeviceTrial {
  std::string step{};
  std::string device{};
  Check::Status status = Check::Status::Good;  ///< Limited: it could not run. Broken: it is wrong.
  std::string detail{};
  double perSecond = 0;  ///< Frames per second on the device.
  double cpuPerSecond = 0;
};

/// Runs decoding, preprocessing, the stage's model, drawing and encoding on each device.
VIDETTE_API std::vector<DeviceTrial> testDevices(const Stage& stage, const NoteCallback& note);

}  // namespace vidette
