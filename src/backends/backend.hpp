#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/tensor.hpp"
#include "vidette/export.h"

// The interface to an inference runtime. Each runtime's adapter is a library of its own, loaded at
// run time, which uses nothing of libvidette but headers. Failures are std::exceptions.

namespace vidette {

using KeyValues = std::map<std::string, std::string>;

/// Runs a network. Requests of one network may run at the same time, each on its own thread.
class Request {
 public:
  virtual ~Request() = default;

  /// Takes the inputs in the network's order, each on the host unless the network takes it where
  /// it is. Outputs on the host last until the next run.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs) = 0;
  /// The same, but it leaves the outputs in the network's `memory`, if it has one.
  virtual std::vector<Tensor> runOnDevice(std::span<const Tensor> inputs) { return run(inputs); }
  /// Makes a run on another thread throw soon, if the runtime can. No other run follows.
  virtual void interrupt() {}
};

/// A loaded model. It outlives its requests.
class Network {
 public:
  virtual ~Network() = default;

  virtual std::unique_ptr<Request> createRequest() = 0;

  /// Says that its one input, whose size is open, will often have this shape.
  virtual void expectShape(const Shape& /*shape*/) {}

  /// Writes the network, as it was prepared for this machine, for LoadOptions::compiled.
  virtual void save(const std::filesystem::path& path) = 0;

  /// Copies a tensor into `memory`. Null if there is none.
  virtual std::shared_ptr<const DeviceMemory> upload(const Tensor& /*tensor*/) { return nullptr; }
  /// Host memory that its device reads faster than any other. Null if there is no such kind.
  virtual std::shared_ptr<void> allocatePinned(std::size_t /*bytes*/) { return nullptr; }

  /// Whether it can be given a tensor without a copy to the host.
  bool takes(const Tensor& tensor) const {
    return !tensor.memory || (tensor.memory->device() == memory && tensor.memory->offset() == 0);
  }
  bool isOnCpu() const { return device == "cpu"; }

  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  KeyValues metadata;     ///< What the file says of itself.
  std::string device;     ///< Where it runs, such as "cpu" or "cuda:0".
  std::string memory;     ///< The device on which it can take and leave tensors. Empty for none.
  bool emulated = false;  ///< Its device is only a driver that runs on the CPU.
  std::vector<std::string> notes;  ///< Each goes on from the model's name.
};

/// A device as the user asked for it.
struct Device {
  std::string kind = "auto";  ///< "auto", "cpu", "gpu", "npu" or a provider's name, in lower case.
  int index = 0;
};

/// Of the computing inside a network. Its inputs and outputs keep their types.
enum class Precision : std::uint8_t { Fp32, Bf16, Fp16 };

inline const char* nameOf(Precision precision) {
  return precision == Precision::Fp32 ? "fp32" : precision == Precision::Bf16 ? "bf16" : "fp16";
}

inline constexpr const char* kNoFp32OnNpu = "computes any floats in fp16, since an NPU has no fp32";

inline std::string noteOnSoftware(const std::string& device) {
  return "runs on " + device + ", which is emulated in software";
}

struct LoadOptions {
  Device device{};
  int requests = 1;  ///< How many will run at once.
  int threads = 1;   ///< For each request.
  KeyValues runtimeOptions{};
  std::map<std::string, Shape> inputShapes{};  ///< Fixes these inputs.
  Precision precision = Precision::Fp32;
  bool compiled = false;  ///< The file came from Network::save().
  /// The start of the names of files in which it may keep what takes long to prepare. It is
  /// particular to the model and the processor. Empty keeps nothing.
  std::string cacheStem{};
};

/// A device that a backend has, or could have.
struct DeviceState {
  std::string name{};    ///< As --device takes it.
  std::string detail{};  ///< What it is, or else what it lacks.
  bool usable = true;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Names the folder of `vidette devices add`. It is called before anything else.
  virtual void useAddedDevices(const std::filesystem::path& /*folder*/) {}

  virtual std::string version() const = 0;
  virtual std::vector<DeviceState> devices() const = 0;
  /// Whether fp16 on this device means that the file must be converted first.
  virtual bool needsHalfGraph(const Device& /*device*/) const { return false; }
  /// Runtime options, each KEY=VALUE, that make some versions run this model faster on a CPU.
  virtual std::vector<std::string> switchesFor(const std::filesystem::path& /*model*/) const {
    return {};
  }
  /// Throws if the device is absent. Only "auto" may fall back to the CPU.
  virtual std::unique_ptr<Network> load(const std::filesystem::path& model,
                                        const LoadOptions& options) = 0;
};

}  // namespace vidette

/// What a backend's library exports. The backend lives as long as the process.
extern "C" VIDETTE_API vidette::Backend* vidette_backend_v1();
