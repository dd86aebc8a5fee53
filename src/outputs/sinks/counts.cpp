#include "outputs/answer_tables.hpp"
#include "outputs/sink.hpp"

namespace vidette {
namespace {

class CountSink final : public Sink {
 public:
  explicit CountSink(SinkContext& context)
      : input_(context.input),
        table_(context, context.outputs.counts),
        counts_(input_.settings->site.lines, context.outputs.everySeconds, context.labels) {}

  void write(const SinkItem& item) override {
    table_.put("");
    if (!item.frame) return;
    start_ = startOf(item.scene, input_.settings->start);
    if (!onClock_) onClock_ = item.scene.utcNs.has_value();
    table_.put(onClock_ == true ? counts_.addLive(item.scene) : counts_.add(item.scene, start_));
  }

  void gap(const Scene& /*news*/) override {
    table_.put(onClock_ == true ? counts_.breakOff() : "");
  }

  void close() override {
    if (onClock_ == true) table_.put(counts_.breakOff());
    if (onClock_ == false && !input_.still) table_.put(counts_.finish(start_));
  }

 private:
  const Input& input_;
  TableWriter table_;
  CountTable counts_;
  StartTime start_;
  std::optional<bool> onClock_;  ///< Unknown before the first frame.
};

}  // namespace

std::unique_ptr<Sink> openCounts(SinkContext& context) {
  return context.outputs.counts.empty() ? nullptr : std::make_unique<CountSink>(context);
}

}  // namespace vidette
