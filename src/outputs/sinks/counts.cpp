// The tables that have rows for each period.

#include "outputs/period_table.hpp"
#include "outputs/sink.hpp"

namespace vidette {
namespace {

template <typename Table>
class PeriodSink final : public Sink {
 public:
  PeriodSink(SinkContext& context, const std::string& path)
      : still_(context.input.still),
        file_(context, path),
        table_(context.site, Periods(context.outputs, context.input.settings->start),
               context.classes.chosen) {}

  void write(const SinkItem& item) override {
    file_.put(item.isSound() || still_ ? "" : table_.add(item.scene));
  }
  void gap(const Scene& /*news*/) override { close(); }

  void close() override {
    if (std::string rows = table_.breakOff(); !rows.empty()) file_.put(std::move(rows));
  }

 private:
  bool still_;
  TableWriter file_;
  Table table_;
};

template <typename Table>
std::unique_ptr<Sink> openPeriods(SinkContext& context, const std::string& path) {
  return path.empty() ? nullptr : std::make_unique<PeriodSink<Table>>(context, path);
}

}  // namespace

std::unique_ptr<Sink> openCounts(SinkContext& context) {
  return openPeriods<CountTable>(context, context.outputs.counts);
}

std::unique_ptr<Sink> openMovements(SinkContext& context) {
  return openPeriods<MovementTable>(context, context.outputs.movements);
}

}  // namespace vidette
