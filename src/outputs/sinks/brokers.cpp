#include "outputs/sink.hpp"

namespace vidette {
namespace {

class BrokerSink final : public Sink {
 public:
  explicit BrokerSink(const OutputLease& lease) : lease_(lease) {}

  void write(const SinkItem& item) override { publish(item.scene, item.trace); }
  void gap(const Scene& news) override { publish(news, {}); }

 private:
  void publish(const Scene& scene, const FrameTrace& trace) const {
    for (const auto& [key, publisher] : lease_.publishers) publisher->publish(scene, trace);
  }

  const OutputLease& lease_;
};

}  // namespace

std::unique_ptr<Sink> openBrokers(SinkContext& context) {
  return context.outputs.publish.empty() ? nullptr : std::make_unique<BrokerSink>(context.lease);
}

}  // namespace vidette
