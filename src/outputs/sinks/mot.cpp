#include "outputs/sink.hpp"
#include "outputs/tables.hpp"

namespace vidette {
namespace {

class MotSink final : public Sink {
 public:
  explicit MotSink(const SinkContext& context)
      : input_(context.input), table_(input_.mot, "", false, context.host) {}

  void write(const SinkItem& item) override {
    if (!item.frame) return;
    std::string rows = motRows(item.scene, ++frames_, input_.settings->track && !input_.still);
    if (input_.live()) return table_.post(std::move(rows));
    table_.write(rows);
  }

  void close() override { table_.drain(); }

 private:
  const Input& input_;
  TableFile table_;
  std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Sink> openMot(SinkContext& context) {
  return context.input.mot.empty() ? nullptr : std::make_unique<MotSink>(context);
}

}  // namespace vidette
