// A module that misbehaves in the way that the variable FAULT names.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "vidette/module.hpp"

namespace {

bool faultIs(const std::string& name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && name == fault;
}

/// Like a runtime whose threads crash if its statics are destroyed under them.
const struct Statics {
  ~Statics() {
    if (faultIs("hang")) std::abort();
  }
} kStatics;

class Faulty final : public IModule {
 public:
  explicit Faulty(LogCallback logger) : logger_(std::move(logger)) {}

  std::string Caps() override {
    if (faultIs("caps-cut")) return R"({"type": )";
    const std::string type = faultIs("caps-type") ? "juggling" : "object-detection";
    return R"({"type": ")" + type +
           R"(", "tensors": [{"format": ["FLOAT32"], "dimensions": [[1, )" +
           (faultIs("caps-shape") ? "84" : "7") + ", 3]]}]}";
  }

  bool Configure(const std::string& /*labels*/, const std::string& /*settings*/) override {
    LOG(logger_, kError, "needs %d anchors", 9);
    return !faultIs("configure");
  }

  bool Process(const Tensors& /*tensors*/, Dictionary& /*mlparams*/, std::any& output) override {
    if (faultIs("hang") && ++calls_ > 3) std::this_thread::sleep_for(std::chrono::hours(1));
    if (faultIs("chatter")) {
      std::printf("from %s\n", "printf");
      std::cout << "from cout\n";
    }
    if (faultIs("throw")) throw std::runtime_error("out of ideas");
    if (faultIs("throw-int")) throw 7;
    output = ObjectDetections{{"wild", NAN, NAN, 0, 1, 1}, {"huge", 900, -5, -5, 5, 5}};
    if (faultIs("lie")) output = ImageClassifications{};
    return !faultIs("false");
  }

 private:
  LogCallback logger_;
  int calls_ = 0;
};

}  // namespace

IModule* NewModule(LogCallback logger) {
  return faultIs("null") ? nullptr : new Faulty(std::move(logger));
}
