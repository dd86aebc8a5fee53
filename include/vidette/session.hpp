#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/tensor.hpp"

namespace vidette {

struct SessionOptions {
  std::string backend = "auto";  ///< "auto" is the first backend that loads the model.
  std::string device = "auto";
  std::vector<std::string> backendOptions{};  ///< Each KEY=VALUE.
  int threads = 0;                            ///< 0 uses every core.
  /// On a GPU, outputs stay there: each has `memory` in place of `bytes`.
  bool deviceTensors = false;
};

/// Runs any model on tensors, without preprocessing or decoding. Use one per thread.
class VIDETTE_API Session {
 public:
  /// `model` is a file, a name in the catalog, or hf:OWNER/REPO.
  explicit Session(const std::string& model, const SessionOptions& options = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const std::string& backend() const;
  /// Such as "cpu" or "webgpu:0".
  const std::string& device() const;
  /// Dynamic dimensions are kDynamic.
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  /// Takes a tensor for each input, matched by name. Throws UsageError if they do not fit. One that
  /// is on this session's device is used where it is.
  std::vector<OwnedTensor> run(std::span<const OwnedTensor> inputs);

  /// A copy on this session's device, or on the host if that cannot hold tensors.
  OwnedTensor toDevice(const OwnedTensor& tensor);
  /// Bytes copied between the host and the device so far, including outputs that were read later.
  std::uint64_t bytesMoved() const;

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette
