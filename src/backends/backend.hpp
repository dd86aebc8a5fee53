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

  /// Takes the inputs in the network's order. The outputs last until the next run.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs) = 0;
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

  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  KeyValues metadata;  ///< What the file says of itself.
  std::string device;  ///< Where it runs, such as "cpu" or "cuda:0".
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

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string version() const = 0;
  virtual std::vector<std::string> devices() const = 0;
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
