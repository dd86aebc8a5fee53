#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <optional>
#include <utility>

#include "outputs/brokers/broker.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

using Clock = std::chrono::steady_clock;

/// Whether a record that was refused so often, last for this reason, may yet be taken.
bool mayPass(int reason, int refusals) {
  constexpr int kMostVagueRefusals = 20;
  if (reason == MQTT_RC_QUOTA_EXCEEDED || reason == MQTT_RC_PACKET_ID_IN_USE) return true;
  return (reason == MQTT_RC_UNSPECIFIED || reason == MQTT_RC_IMPLEMENTATION_SPECIFIC) &&
         refusals < kMostVagueRefusals;
}

class MqttClient final : public BrokerClient {
 public:
  explicit MqttClient(BrokerAddress address) : address_(std::move(address)) {
    [[maybe_unused]] static const int kInitialized = mosquitto_lib_init();
    for (const auto& [key, value] : address_.options) {
      if (key != "version")
        fail<UsageError>("MQTT has no option '", key,
                         "'; expected ca, cert, key, client-id, discovery or version");
      if (value != "5" && value != "3.1.1")
        fail<UsageError>("the MQTT version is '", value, "'; expected 5 or 3.1.1");
      versions_ = {value == "5" ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311};
    }
    statusTopic_ = statusTopicOf(address_);
  }

  void connect(const std::stop_token& stop) override {
    std::string problem;
    for (const int version : versions_) {
      version_ = version;
      problem = logIn(stop);
      if (problem.empty()) return check(announce(kOnline));
    }
    fail(problem);
  }

  void disconnect() noexcept override {
    // A clean goodbye would cancel the will.
    if (client_ && answer_ == 0 && version_ == MQTT_PROTOCOL_V5)
      mosquitto_disconnect_v5(client_.get(), MQTT_RC_DISCONNECT_WITH_WILL_MSG, nullptr);
    client_.reset();
    underWay_.clear();
    delayed_.clear();
    receipts_.clear();
  }

  void send(const std::string& topic, const std::string& /*source*/, std::string_view record,
            std::uint64_t ticket) override {
    Record own{topic, std::string(record), ticket};
    if (delayed_.empty()) return publish(std::move(own));
    delayed_.push_back(std::move(own));  // It keeps its place behind them.
  }

  void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) override {
    if (Clock::now() >= delayedUntil_) {
      for (Record& record : std::exchange(delayed_, {})) publish(std::move(record));
    }
    const int status = serve(time);
    receipts.insert(receipts.end(), receipts_.begin(), receipts_.end());
    receipts_.clear();
    check(status);
  }

  void retain(const std::string& topic, const std::string& message) override {
    check(mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(message.size()),
                            message.data(), 0, true));
  }

 private:
  struct Record {
    std::string topic;
    std::string text;
    std::uint64_t ticket;
    int refusals = 0;
  };

  static constexpr std::string_view kOnline = R"({"status":"online"})";
  static constexpr std::string_view kOffline = R"({"status":"offline"})";

  static const char* orNull(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
  }

  /// Gives what went wrong, if the version may be the cause. An old broker should say so, but some
  /// just close the connection or stay silent.
  std::string logIn(const std::stop_token& stop) {
    constexpr int kKeepAliveSeconds = 10;
    setUp();
    check(mosquitto_connect_async(client_.get(), address_.host.c_str(), address_.port,
                                  kKeepAliveSeconds));
    const auto end = Clock::now() + kConnectTimeout;
    while (!answer_) {
      if (stop.stop_requested()) fail("stopped");
      if (Clock::now() > end) return "the broker does not answer";
      const int status = serve(std::chrono::milliseconds(50));
      if (answer_ || status == MOSQ_ERR_SUCCESS) continue;
      if (status == MOSQ_ERR_ERRNO && errno == ECONNREFUSED) check(status);
      return reasonFor(status);
    }
    if (*answer_ == 0) return "";
    const bool five = version_ == MQTT_PROTOCOL_V5;
    std::string refusal =
        concat("the broker refuses the connection: ",
               five ? mosquitto_reason_string(*answer_) : mosquitto_connack_string(*answer_));
    // Codes below those of version 5 come from a broker that does not speak it.
    if (*answer_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || *answer_ <= MQTT_RC_PROTOCOL_ERROR)
      return refusal;
    fail(refusal);
  }

  /// mosquitto_loop() uses select(), which fails once many cameras have taken the first 1,024
  /// descriptors.
  int serve(std::chrono::milliseconds time) {
    mosquitto* client = client_.get();
    pollfd wanted{mosquitto_socket(client), POLLIN, 0};
    if (mosquitto_want_write(client)) wanted.events |= POLLOUT;
    ::poll(&wanted, 1, static_cast<int>(time.count()));
    int status = MOSQ_ERR_SUCCESS;
    if ((wanted.revents & ~POLLOUT) != 0) status = mosquitto_loop_read(client, 1);
    if (status == MOSQ_ERR_SUCCESS && (wanted.revents & POLLOUT) != 0)
      status = mosquitto_loop_write(client, 1);
    return status == MOSQ_ERR_SUCCESS ? mosquitto_loop_misc(client) : status;
  }

  void publish(Record record) {
    int id = 0;
    const int status =
        mosquitto_publish(client_.get(), &id, record.topic.c_str(),
                          static_cast<int>(record.text.size()), record.text.data(), 1, false);
    if (status == MOSQ_ERR_OVERSIZE_PACKET || status == MOSQ_ERR_QOS_NOT_SUPPORTED)
      return receipts_.push_back({record.ticket, mosquitto_strerror(status)});
    check(status);
    underWay_.insert_or_assign(id, std::move(record));
  }

  void settle(Record record, int reason) {
    constexpr std::chrono::milliseconds kPause{250};
    if (reason < MQTT_RC_UNSPECIFIED) return receipts_.push_back({record.ticket});
    const bool passing = mayPass(reason, ++record.refusals);
    receipts_.push_back({record.ticket, mosquitto_reason_string(reason), passing});
    if (!passing) return;
    if (delayed_.empty()) delayedUntil_ = Clock::now() + kPause;
    const auto place = std::ranges::upper_bound(delayed_, record.ticket, {}, &Record::ticket);
    delayed_.insert(place, std::move(record));
  }

  void setUp() {
    answer_.reset();
    logged_.clear();
    client_.reset(mosquitto_new(address_.clientId.c_str(), true, this));
    if (!client_) fail("the client id is not valid");
    mosquitto* client = client_.get();
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, version_);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_connect_v5_callback_set(client, onConnect);
    mosquitto_publish_v5_callback_set(client, onPublish);
    mosquitto_log_callback_set(client, onLog);
    check(mosquitto_will_set(client, statusTopic_.c_str(), kOffline.size(), kOffline.data(), 1,
                             true));
    if (!address_.user.empty())
      check(mosquitto_username_pw_set(client, address_.user.c_str(), orNull(address_.password)));
    if (!address_.tls) return;
    if (address_.caFile.empty()) mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    check(mosquitto_tls_set(client, orNull(address_.caFile),
                            address_.caFile.empty() ? "/etc/ssl/certs" : nullptr,
                            orNull(address_.certificateFile), orNull(address_.keyFile), nullptr));
  }

  int announce(std::string_view status) {
    return mosquitto_publish(client_.get(), nullptr, statusTopic_.c_str(),
                             static_cast<int>(status.size()), status.data(), 1, true);
  }

  std::string reasonFor(int status) const {
    return logged_.empty() ? mosquitto_strerror(status) : logged_;
  }

  void check(int status) const {
    if (status != MOSQ_ERR_SUCCESS) fail(reasonFor(status));
  }

  static void onConnect(mosquitto* /*client*/, void* self, int reason, int /*flags*/,
                        const mosquitto_property* /*properties*/) {
    static_cast<MqttClient*>(self)->answer_ = reason;
  }

  static void onPublish(mosquitto* /*client*/, void* data, int id, int reason,
                        const mosquitto_property* /*properties*/) {
    auto& self = *static_cast<MqttClient*>(data);
    if (auto entry = self.underWay_.extract(id)) self.settle(std::move(entry.mapped()), reason);
  }

  /// Only the log says what was wrong with a certificate.
  static void onLog(mosquitto* /*client*/, void* data, int level, const char* text) {
    auto& self = *static_cast<MqttClient*>(data);
    if (level == MOSQ_LOG_ERR && self.logged_.empty()) self.logged_ = text;
  }

  BrokerAddress address_;
  std::string statusTopic_;
  /// Each connection tries 5 first, since only it says when a record is refused.
  std::vector<int> versions_{MQTT_PROTOCOL_V5, MQTT_PROTOCOL_V311};
  int version_ = MQTT_PROTOCOL_V5;
  std::optional<int> answer_;
  std::string logged_;
  std::map<int, Record> underWay_;  ///< By packet id.
  std::deque<Record> delayed_;      ///< In the order of their tickets.
  Clock::time_point delayedUntil_;
  std::vector<Receipt> receipts_;
  Owned<mosquitto, mosquitto_destroy> client_;
};

}  // namespace
}  // namespace vidette

vidette::BrokerClient* vidette_broker_v1(const vidette::BrokerAddress* address) {
  return new vidette::MqttClient(*address);
}
