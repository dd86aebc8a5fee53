#include <mosquitto.h>
#include <mqtt_protocol.h>

#include <cerrno>
#include <optional>

#include "outputs/brokers/broker.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

class MqttClient final : public BrokerClient {
 public:
  explicit MqttClient(BrokerAddress address) : address_(std::move(address)) {
    [[maybe_unused]] static const int kInitialized = mosquitto_lib_init();
    if (!address_.options.empty())
      fail<UsageError>("MQTT has no option '", address_.options.begin()->first,
                       "'; expected ca, cert, key or client-id");
    statusTopic_ = statusTopicOf(address_);
  }

  void connect(const std::stop_token& stop) override {
    constexpr int kKeepAliveSeconds = 10;
    setUp();
    check(mosquitto_connect_async(client_.get(), address_.host.c_str(), address_.port,
                                  kKeepAliveSeconds));
    const auto end = std::chrono::steady_clock::now() + kConnectTimeout;
    while (!answer_) {
      if (stop.stop_requested() || std::chrono::steady_clock::now() > end)
        fail("the broker does not answer");
      const int status = mosquitto_loop(client_.get(), 50, 1);
      if (!answer_) check(status);
    }
    // Version 5 is tried first, since only it says when a record is refused.
    if (*answer_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION && version_ == MQTT_PROTOCOL_V5) {
      version_ = MQTT_PROTOCOL_V311;
      return connect(stop);
    }
    if (*answer_ != 0)
      fail("the broker refuses the connection: ", version_ == MQTT_PROTOCOL_V5
                                                      ? mosquitto_reason_string(*answer_)
                                                      : mosquitto_connack_string(*answer_));
    check(announce(kOnline));
  }

  void disconnect() noexcept override {
    // A clean goodbye would cancel the will.
    if (client_ && answer_ == 0 && version_ == MQTT_PROTOCOL_V5)
      mosquitto_disconnect_v5(client_.get(), MQTT_RC_DISCONNECT_WITH_WILL_MSG, nullptr);
    client_.reset();
    tickets_.clear();
  }

  void send(const std::string& topic, const std::string& /*source*/, std::string_view record,
            std::uint64_t ticket) override {
    int id = 0;
    const int status = mosquitto_publish(client_.get(), &id, topic.c_str(),
                                         static_cast<int>(record.size()), record.data(), 1, false);
    if (status == MOSQ_ERR_OVERSIZE_PACKET || status == MOSQ_ERR_QOS_NOT_SUPPORTED)
      return receipts_.push_back({ticket, mosquitto_strerror(status)});
    check(status);
    tickets_[id] = ticket;
  }

  void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) override {
    const int status = mosquitto_loop(client_.get(), static_cast<int>(time.count()), 1);
    receipts.insert(receipts.end(), receipts_.begin(), receipts_.end());
    receipts_.clear();
    check(status);
  }

 private:
  static constexpr std::string_view kOnline = R"({"status":"online"})";
  static constexpr std::string_view kOffline = R"({"status":"offline"})";

  static const char* orNull(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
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

  void check(int status) const {
    if (status != MOSQ_ERR_SUCCESS) fail(logged_.empty() ? mosquitto_strerror(status) : logged_);
  }

  static void onConnect(mosquitto* /*client*/, void* self, int reason, int /*flags*/,
                        const mosquitto_property* /*properties*/) {
    static_cast<MqttClient*>(self)->answer_ = reason;
  }

  static void onPublish(mosquitto* /*client*/, void* data, int id, int reason,
                        const mosquitto_property* /*properties*/) {
    auto& self = *static_cast<MqttClient*>(data);
    if (const auto entry = self.tickets_.extract(id))
      self.receipts_.push_back(
          {entry.mapped(), reason >= MQTT_RC_UNSPECIFIED ? mosquitto_reason_string(reason) : ""});
  }

  /// Only the log says what was wrong with a certificate.
  static void onLog(mosquitto* /*client*/, void* data, int level, const char* text) {
    auto& self = *static_cast<MqttClient*>(data);
    if (level == MOSQ_LOG_ERR && self.logged_.empty()) self.logged_ = text;
  }

  BrokerAddress address_;
  std::string statusTopic_;
  int version_ = MQTT_PROTOCOL_V5;
  std::optional<int> answer_;
  std::string logged_;
  std::map<int, std::uint64_t> tickets_;
  std::vector<Receipt> receipts_;
  Owned<mosquitto, mosquitto_destroy> client_;
};

}  // namespace
}  // namespace vidette

vidette::BrokerClient* vidette_broker_v1(const vidette::BrokerAddress* address) {
  return new vidette::MqttClient(*address);
}
