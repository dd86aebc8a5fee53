#include "vidette/session.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "core/device_views.hpp"
#include "model/catalog/catalog.hpp"
#include "model/compiled.hpp"
#include "model/load_failure.hpp"
#include "model/loader.hpp"
#include "model/model_file.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

Tensor tensorFor(const TensorInfo& wanted, std::span<const OwnedTensor> given) {
  const auto found = std::ranges::find(given, wanted.name,
                                       [](const OwnedTensor& tensor) { return tensor.info.name; });
  if (found == given.end())
    fail<UsageError>("no tensor was given for the input ", describe(wanted));
  const auto fits = [](std::int64_t declared, std::int64_t extent) {
    return declared == kDynamic || declared == extent;
  };
  if (found->info.type != wanted.type ||
      !std::ranges::equal(wanted.shape, found->info.shape, fits)) {
    fail<UsageError>("found ", describe(found->info), "; expected ", describe(wanted));
  }
  return viewOf(*found);
}

}  // namespace

struct Session::Impl {
  std::string backend;
  std::unique_ptr<Network> network;
  std::unique_ptr<Request> request;
  bool deviceTensors = false;
  std::shared_ptr<ByteCounter> bytesMoved = std::make_shared<ByteCounter>();
};

Session::Session(const std::string& model, const SessionOptions& options)
    : impl_(std::make_unique<Impl>()) {
  impl_->deviceTensors = options.deviceTensors;
  const Notify quiet = [](const std::string& /*note*/) {};
  const std::filesystem::path file = upToDate(modelAt(locateModel(model, quiet)), quiet);
  const LoadOptions load{.device = parseDevice(options.device),
                         .threads = options.threads > 0 ? options.threads : usableCores(),
                         .runtimeOptions = parseBackendOptions(options.backendOptions)};
  std::vector<std::string> reasons;
  for (const std::string& backend : candidateBackends(file, options.backend)) {
    try {
      impl_->network = loadNetwork(file, backend, load);
      impl_->request = impl_->network->createRequest();
      impl_->backend = backend;
      return;
    } catch (const BackendError& error) {
      reasons.emplace_back(error.what());
    }
  }
  refuseUnloadable(file, reasons);
}

Session::~Session() = default;

const std::string& Session::backend() const {
  return impl_->backend;
}

const std::string& Session::device() const {
  return impl_->network->device;
}

const std::vector<TensorInfo>& Session::inputs() const {
  return impl_->network->inputs;
}

const std::vector<TensorInfo>& Session::outputs() const {
  return impl_->network->outputs;
}

std::vector<OwnedTensor> Session::run(std::span<const OwnedTensor> inputs) {
  std::vector<Tensor> views;
  for (const TensorInfo& wanted : impl_->network->inputs)
    views.push_back(tensorFor(wanted, inputs));
  if (inputs.size() != views.size())
    fail<UsageError>(inputs.size(), " tensors were given for ", views.size(), " inputs");
  for (Tensor& view : views) {
    if (!impl_->network->takes(view)) view = {view.info, const_cast<std::byte*>(view.bytes())};
  }
  std::vector<OwnedTensor> results;
  try {
    Request& request = *impl_->request;
    std::vector<Tensor> outputs =
        impl_->deviceTensors ? request.runOnDevice(views) : request.run(views);
    if (!impl_->network->isOnCpu()) countMoved(views, outputs, impl_->bytesMoved);
    for (const Tensor& output : outputs) results.push_back(keptWhereItIs(output));
  } catch (const std::exception& error) {
    fail(impl_->backend, ": ", error.what());
  }
  return results;
}

OwnedTensor Session::toDevice(const OwnedTensor& tensor) {
  const Tensor view = viewOf(tensor);
  if (view.memory && impl_->network->takes(view)) return tensor;
  const Tensor onHost{view.info, const_cast<std::byte*>(view.bytes())};
  try {
    OwnedTensor copy{view.info, {}, impl_->network->upload(onHost)};
    if (!copy.memory) return copyOf(onHost);
    *impl_->bytesMoved += view.info.byteCount();
    return copy;
  } catch (const std::exception& error) {
    fail(impl_->backend, ": ", error.what());
  }
}

std::uint64_t Session::bytesMoved() const {
  return *impl_->bytesMoved;
}

}  // namespace vidette
