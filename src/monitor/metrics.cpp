#include "monitor/metrics.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "monitor/health.hpp"
#include "monitor/page_server.hpp"
#include "monitor/resources.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

/// The metrics of one scrape.
class Scrape {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  /// A name that ends in _total is a counter's.
  void add(const std::string& name, std::optional<double> value, Labels labels = {}) {
    if (!value) return;
    const std::string whole = "vidette_" + name;
    auto family = std::ranges::find(families, whole, &prometheus::MetricFamily::name);
    if (family == families.end())
      family = families.insert(family, {whole,
                                        "",
                                        name.ends_with("_total") ? prometheus::MetricType::Counter
                                                                 : prometheus::MetricType::Gauge,
                                        {}});
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = *value;
  }

  void add(const ResourceReading& machine) {
    for (const auto& [name, member] : kMachineQuantities) add(name, machine.*member);
    for (const GpuReading& gpu : machine.gpus) {
      for (const auto& [name, member] : kGpuQuantities)
        add(concat("gpu_", name), gpu.*member, {{"gpu", gpu.name}});
      for (const auto& [engine, percent] : gpu.enginePercent)
        add("gpu_engine_percent", percent, {{"gpu", gpu.name}, {"engine", engine}});
    }
  }

  void add(const StreamTelemetry::Reading& reading) {
    const prometheus::ClientMetric::Label source{"source", validUtf8(reading.source)};
    add("source_online", reading.online ? 1 : 0, {source});
    add("source_generation", reading.generation, {source});
    for (const StreamTelemetry::Flow& flow : reading.flows) {
      if (!flow.ageMs) continue;
      const Labels labels{source, {"stage", flow.name}};
      add("stage_frames_total", flow.count, labels);
      add("stage_frames_per_second", flow.fps, labels);
      add("stage_age_seconds", *flow.ageMs / 1000, labels);
      add("stage_stops_total", flow.stops, labels);
      add("stage_longest_stop_seconds", flow.longestStopMs / 1000, labels);
    }
    for (const auto& [span, spread] : reading.latencies) {
      for (const auto& [quantile, milliseconds] :
           {std::pair("0.5", spread.p50Ms), {"0.95", spread.p95Ms}, {"0.99", spread.p99Ms}}) {
        if (spread.samples > 0)
          add("latency_seconds", milliseconds / 1000,
              {source, {"span", span}, {"quantile", quantile}});
      }
    }
    for (const auto& [name, count] : reading.counters)
      add(concat("source_", name, "_total"), count, {source});
  }

  void add(const PublishStatus& status) {
    const Labels labels{{"broker", validUtf8(status.broker)}};
    add("broker_connected", status.connected ? 1 : 0, labels);
    add("broker_sent_total", status.sent, labels);
    add("broker_delivered_total", status.delivered, labels);
    add("broker_dropped_total", status.dropped, labels);
    add("broker_waiting", status.waiting, labels);
    add("broker_errors_total", status.errors, labels);
  }

  std::vector<prometheus::MetricFamily> families;
};

}  // namespace

struct MetricsServer::Parts {
  std::function<JobReadings()> readJob;
  std::mutex mutex;
  ResourceProbe probe;
  std::optional<PageServer> server;

  PageServer::Page metrics() {
    const std::scoped_lock lock(mutex);
    Scrape scrape;
    scrape.add(probe.read(steadyNowNs()));
    if (readJob) {
      const JobReadings job = readJob();
      scrape.add("frames_total", job.frames);
      for (const auto& source : job.sources) scrape.add(source);
      for (const auto& broker : job.brokers) scrape.add(broker);
    }
    return {200, "text/plain; version=0.0.4; charset=utf-8",
            prometheus::TextSerializer().Serialize(scrape.families)};
  }

  PageServer::Page health() const {
    const Health health = healthOf(readJob ? readJob() : JobReadings{});
    return {health.working ? 200 : 503, "application/json", health.json + "\n"};
  }
};

MetricsServer::MetricsServer(const std::string& address, std::function<JobReadings()> readJob)
    : parts_(std::make_unique<Parts>()) {
  Endpoint endpoint = Endpoint::parse(address);
  if (!endpoint.path.empty() && endpoint.path != "metrics")
    fail<UsageError>("metrics are always at /metrics, so give only [HOST:]PORT");
  parts_->readJob = std::move(readJob);
  parts_->probe.read(steadyNowNs());
  const int port =
      parts_->server
          .emplace(endpoint.host, endpoint.port,
                   PageServer::Pages{{"/metrics", std::bind_front(&Parts::metrics, parts_.get())},
                                     {"/healthz", std::bind_front(&Parts::health, parts_.get())}})
          .port();
  if (port < 0)
    fail("cannot serve metrics at ", endpoint.address(),
         ": the port is taken or not allowed, or the host is not this machine's");
  endpoint.port = port;
  url_ = concat("http://", endpoint.address(), "/metrics");
}

MetricsServer::~MetricsServer() = default;

}  // namespace vidette
