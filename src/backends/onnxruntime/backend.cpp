#include <fstream>

#include "backends/onnxruntime/network.hpp"
#include "backends/onnxruntime/providers.hpp"
#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

class OrtBackend final : public Backend {
 public:
  void useAddedDevices(const std::filesystem::path& folder) override { setAddedFolder(folder); }
  std::string version() const override { return runtime().GetVersionString(); }
  std::vector<DeviceState> devices() const override { return describeTargets(); }

  bool needsHalfGraph(const Device& device) const override {
    return followsGraphTypes(targetsFor(device).front());
  }

  // In some versions this fusion takes each SiLU out of the blocked layout that the convolutions
  // use, which costs YOLOX a fifth of its speed. In others it saves as much.
  std::vector<std::string> switchesFor(const std::filesystem::path& model) const override {
    std::string nodes(std::size_t{1} << 20, '\0');  // They come before the weights.
    std::ifstream(model, std::ios::binary).read(nodes.data(), std::ssize(nodes));
    if (nodes.find("Sigmoid") == std::string::npos || nodes.find("Conv") == std::string::npos)
      return {};
    return {"optimization.disable_specified_optimizers=QuickGeluFusion"};
  }

  std::unique_ptr<Network> load(const std::filesystem::path& model,
                                const LoadOptions& options) override {
    const std::vector<Target> targets = targetsFor(options.device);
    std::vector<std::string> notes;
    for (const Target& target : targets) {
      try {
        std::unique_ptr<Network> network = openNetwork(model, target, options);
        network->notes.insert(network->notes.begin(), notes.begin(), notes.end());
        return network;
      } catch (const Ort::Exception& error) {
        if (target.provider == "cpu" || error.GetOrtErrorCode() == ORT_INVALID_PROTOBUF)
          throw std::runtime_error(causeOf(error));
        if (&target == &targets.back()) fail(target.name(), " cannot load it: ", causeOf(error));
        notes.push_back(concat("does not load on ", target.name(), ": ", causeOf(error)));
      }
    }
    return nullptr;
  }
};

}  // namespace
}  // namespace vidette::onnxruntime

vidette::Backend* vidette_backend_v1() {
  static vidette::onnxruntime::OrtBackend backend;
  return &backend;
}
