#include "monitor/health.hpp"

#include <nlohmann/json.hpp>

namespace vidette {

Health healthOf(const JobReadings& job) {
  using Json = nlohmann::ordered_json;
  constexpr double kStalledMs = 30'000;
  std::size_t online = 0;
  bool stalled = false;
  Json sources = Json::array();
  for (const StreamTelemetry::Reading& source : job.sources) {
    const std::optional<double> frameMs = source.flow(StreamTelemetry::Point::DecodeOutput).ageMs;
    const std::optional<double> resultMs = source.flow(StreamTelemetry::Point::Result).ageMs;
    const bool stuck = source.online && frameMs && resultMs && *resultMs - *frameMs > kStalledMs;
    online += source.online ? 1 : 0;
    stalled = stalled || stuck;
    sources.push_back({{"id", source.source},
                       {"state", stuck           ? "stalled"
                                 : source.online ? "online"
                                                 : "offline"},
                       {"reason", source.reason}});
  }
  bool connected = true;
  Json destinations = Json::array();
  for (const PublishStatus& broker : job.brokers) {
    // One that has been closed is neither connected nor waited for.
    connected = connected && (broker.connected || broker.waiting == 0);
    destinations.push_back(
        {{"url", broker.broker}, {"connected", broker.connected}, {"waiting", broker.waiting}});
  }
  const bool working = !stalled && (online > 0 || job.sources.empty());
  const Json json{{"status", !working                                    ? "down"
                             : online == job.sources.size() && connected ? "ok"
                                                                         : "degraded"},
                  {"sources", sources},
                  {"destinations", destinations}};
  return {working, json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace vidette
