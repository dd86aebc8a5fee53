#include <librdkafka/rdkafka.h>

#include <array>

#include "outputs/brokers/broker.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

using Config = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Reason = std::array<char, 512>;

class KafkaClient final : public BrokerClient {
 public:
  explicit KafkaClient(BrokerAddress address) : address_(std::move(address)) { configure(); }

  void connect(const std::stop_token& stop) override {
    latestError_.clear();
    broken_ = false;
    Config config = configure();
    Reason reason{};
    producer_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, config.get(), reason.data(), reason.size()));
    if (!producer_) fail(reason.data());
    [[maybe_unused]] const auto* taken = config.release();
    const auto end = std::chrono::steady_clock::now() + kConnectTimeout;
    while (!Owned<char, free>(rd_kafka_clusterid(producer_.get(), 0))) {
      if (stop.stop_requested() || std::chrono::steady_clock::now() > end)
        fail(latestError_.empty() ? "the broker does not answer" : latestError_);
      serve(20);
    }
  }

  void disconnect() noexcept override {
    if (producer_)
      rd_kafka_purge(producer_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    producer_.reset();
    receipts_.clear();
  }

  void send(const std::string& topic, const std::string& source, std::string_view record,
            std::uint64_t ticket) override {
    // The key keeps a source's records in one partition, and so in order.
    const rd_kafka_resp_err_t error = rd_kafka_producev(
        producer_.get(), RD_KAFKA_VTYPE_TOPIC, topic.c_str(), RD_KAFKA_VTYPE_KEY, source.data(),
        source.size(), RD_KAFKA_VTYPE_VALUE, record.data(), record.size(), RD_KAFKA_VTYPE_MSGFLAGS,
        RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_OPAQUE, static_cast<std::uintptr_t>(ticket),
        RD_KAFKA_VTYPE_END);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) settle(ticket, error);
  }

  void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) override {
    rd_kafka_poll(producer_.get(), static_cast<int>(time.count()));
    receipts.insert(receipts.end(), receipts_.begin(), receipts_.end());
    receipts_.clear();
    if (broken_) fail(latestError_);
  }

 private:
  void serve(int milliseconds) {
    rd_kafka_poll(producer_.get(), milliseconds);
    if (broken_) fail(latestError_);
  }

  Config configure() {
    const bool logsIn = !address_.user.empty();
    std::map<std::string, std::string> settings{
        {"bootstrap.servers", address_.hostAndPort()},
        {"client.id", address_.clientId},
        {"security.protocol", concat(logsIn ? "sasl_" : "", address_.tls ? "ssl" : "plaintext")},
        {"sasl.mechanism", logsIn ? "PLAIN" : ""},
        {"sasl.username", address_.user},
        {"sasl.password", address_.password},
        {"ssl.ca.location", address_.caFile},
        {"ssl.certificate.location", address_.certificateFile},
        {"ssl.key.location", address_.keyFile},
        {"enable.idempotence", "true"},
        {"enable.sparse.connections", "false"},
        {"linger.ms", "0"},
        {"socket.nagle.disable", "true"}};
    for (const auto& [key, value] : address_.options) settings[key] = value;
    Config config(rd_kafka_conf_new());
    // Before 2.5, librdkafka has no such setting, and pushes no metrics.
    Reason reason{};
    rd_kafka_conf_set(config.get(), "enable.metrics.push", "false", reason.data(), reason.size());
    for (const auto& [key, value] : settings) {
      if (!value.empty() && rd_kafka_conf_set(config.get(), key.c_str(), value.c_str(),
                                              reason.data(), reason.size()) != RD_KAFKA_CONF_OK)
        fail<UsageError>("Kafka refuses an option: ", reason.data());
    }
    rd_kafka_conf_set_opaque(config.get(), this);
    rd_kafka_conf_set_log_cb(config.get(), nullptr);
    rd_kafka_conf_set_dr_msg_cb(config.get(), onReport);
    rd_kafka_conf_set_error_cb(config.get(), onError);
    return config;
  }

  void settle(std::uint64_t ticket, rd_kafka_resp_err_t error) {
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return receipts_.push_back({ticket});
    if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
        error == RD_KAFKA_RESP_ERR_INVALID_RECORD ||
        error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
      return receipts_.push_back({ticket, rd_kafka_err2str(error)});
    // The rest may pass, as a missing topic does, so the record waits for the next connection.
    latestError_ = rd_kafka_err2str(error);
    broken_ = true;
  }

  static void onReport(rd_kafka_t* /*producer*/, const rd_kafka_message_t* message, void* self) {
    static_cast<KafkaClient*>(self)->settle(reinterpret_cast<std::uintptr_t>(message->_private),
                                            message->err);
  }

  static void onError(rd_kafka_t* /*producer*/, int error, const char* reason, void* data) {
    auto& self = *static_cast<KafkaClient*>(data);
    const bool allDown = error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (!allDown || self.latestError_.empty()) self.latestError_ = reason;
    self.broken_ = self.broken_ || allDown || error == RD_KAFKA_RESP_ERR__FATAL;
  }

  BrokerAddress address_;
  std::vector<Receipt> receipts_;
  std::string latestError_;
  bool broken_ = false;
  Owned<rd_kafka_t, rd_kafka_destroy> producer_;
};

}  // namespace
}  // namespace vidette

vidette::BrokerClient* vidette_broker_v1(const vidette::BrokerAddress* address) {
  return new vidette::KafkaClient(*address);
}
