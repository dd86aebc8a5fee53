#include "pipeline/delivery.hpp"

#include "outputs/answer_tables.hpp"
#include "outputs/tables.hpp"

namespace vidette {

void Delivery::prepare(const Input& input) {
  exclusively([&](SharedTables& tables) { tables.add(input); });
  for (const std::string& url : input.settings->outputs.publish)
    courierFor(url, input.settings->outputs);
}

BrokerPublisher& Delivery::courierFor(const std::string& url, const Outputs& outputs) {
  const std::scoped_lock lock(couriersMutex_);
  const CourierKey key{url, outputs.eventsOnly, outputs.bulk, outputs.spool};
  if (const auto known = publishers_.find(key); known != publishers_.end()) return known->second;
  const PublishOptions options{
      .url = url, .eventsOnly = outputs.eventsOnly, .bulk = outputs.bulk, .spool = outputs.spool};
  return publishers_.try_emplace(key, options, noteTaker()).first->second;
}

void Delivery::deliver(const Input& input, const Result& result, const FrameTrace& trace) {
  const Scene& scene = result.scene;
  const Outputs& outputs = input.settings->outputs;
  const StepClock::Scope timed(clock_);
  for (const std::string& url : outputs.publish) courierFor(url, outputs).publish(scene, trace);
  exclusively([&](SharedTables& tables) {
    tables.open();
    if (!outputs.json.empty() && !(outputs.eventsOnly && scene.events.empty()))
      tables.write(outputs.json, input.id, toJson(scene, {outputs.bulk}) + "\n");
    if (!outputs.csv.empty()) tables.write(outputs.csv, input.id, csvRows(scene));
    if (!outputs.events.empty())
      tables.write(outputs.events, input.id, eventRows(scene, input.settings->start));
    if (onResult) onResult(result);
  });
  if (outputs.publish.empty()) trace.pass(StreamTelemetry::Point::Delivery);
}

void Delivery::tell(const Notice& notice) {
  exclusively([&](SharedTables& /*tables*/) {
    if (onNotice) onNotice(notice);
  });
}

void Delivery::exclusively(const std::function<void(SharedTables&)>& body) {
  const std::scoped_lock lock(mutex_);
  if (failure_ || readerGone_) return;
  try {
    body(tables_);
  } catch (const ClosedPipe&) {
    stopping_ = readerGone_ = true;
  } catch (...) {
    failure_ = std::current_exception();
    stopping_ = true;
  }
}

void Delivery::finish() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end =
      Clock::now() + (stopping_ ? BrokerPublisher::kLastFlush / 2 : BrokerPublisher::kLastFlush);
  // No input is left to add one, so the map needs no lock.
  for (auto& [key, publisher] : publishers_) {
    publisher.flush(std::chrono::duration_cast<std::chrono::milliseconds>(end - Clock::now()));
    publisher.close();
  }
  if (failure_) std::rethrow_exception(failure_);
}

std::vector<PublishStatus> Delivery::brokers() const {
  const std::scoped_lock lock(couriersMutex_);
  std::vector<PublishStatus> statuses;
  for (const auto& [key, publisher] : publishers_) statuses.push_back(publisher.status());
  return statuses;
}

}  // namespace vidette
