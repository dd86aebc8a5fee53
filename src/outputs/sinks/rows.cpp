// The tables whose rows follow from one scene.

#include "outputs/answer_tables.hpp"
#include "outputs/sink.hpp"
#include "outputs/tables.hpp"

namespace vidette {
namespace {

class RowSink final : public Sink {
 public:
  using Rows = std::function<std::string(const Scene&)>;

  RowSink(SinkContext& context, const std::string& path, Rows rows)
      : table_(context, path), rows_(std::move(rows)) {}

  void write(const SinkItem& item) override {
    table_.put(rows_(item.scene), item.scene.events.empty());
  }
  void gap(const Scene& news) override { table_.put(rows_(news)); }

 private:
  TableWriter table_;
  Rows rows_;
};

std::unique_ptr<Sink> openRows(SinkContext& context, const std::string& path, RowSink::Rows rows) {
  return path.empty() ? nullptr : std::make_unique<RowSink>(context, path, std::move(rows));
}

}  // namespace

std::unique_ptr<Sink> openJson(SinkContext& context) {
  return openRows(context, context.outputs.json, [&outputs = context.outputs](const Scene& scene) {
    return outputs.eventsOnly && scene.events.empty() ? "" : toJson(scene, {outputs.bulk}) + "\n";
  });
}

std::unique_ptr<Sink> openCsv(SinkContext& context) {
  return openRows(context, context.outputs.csv, csvRows);
}

std::unique_ptr<Sink> openEvents(SinkContext& context) {
  return openRows(context, context.outputs.events, [&input = context.input](const Scene& scene) {
    return eventRows(scene, input.settings->start);
  });
}

}  // namespace vidette
