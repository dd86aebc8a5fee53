#include "outputs/sink.hpp"

namespace vidette {
namespace {

class BrokerSink final : public Sink {
 public:
  explicit BrokerSink(const SinkContext& context) : context_(context) {}

  void write(const SinkItem& item) override { publish(item.scene, item.trace); }
  void gap(const Scene& news) override { publish(news, {}); }

 private:
  void publish(const Scene& scene, const FrameTrace& trace) const {
    for (BrokerPublisher* publisher : context_.lease->ofOutputs) {
      if (publisher->takesRecords()) publisher->publish(scene, trace);
    }
  }

  const SinkContext& context_;
};

}  // namespace

std::unique_ptr<Sink> openBrokers(SinkContext& context) {
  return context.outputs.publish.empty() ? nullptr : std::make_unique<BrokerSink>(context);
}

}  // namespace vidette
