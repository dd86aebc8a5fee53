#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "vidette/export.h"

// The interface to a broker's client. Each is a library of its own, loaded at run time, which uses
// nothing of libvidette but headers. Failures are std::exceptions.

namespace vidette {

struct BrokerAddress {
  std::string kind{};  ///< mqtt, kafka, redis or http.
  std::string host{};
  int port = 0;
  bool tls = false;
  std::string user{};
  std::string password{};
  std::string caFile{};  ///< Empty trusts the system's authorities.
  std::string certificateFile{};
  std::string keyFile{};
  std::string clientId{};
  std::string topic{};                           ///< {source} stands for a record's source.
  std::map<std::string, std::string> options{};  ///< For this kind alone.
  std::string format = "record";       ///< Or compact, ntfy or slack, which are for alerts.
  std::vector<std::string> headers{};  ///< For HTTP, each as it is sent.
  std::string secret{};                ///< For HTTP: what to sign with.
  std::string discovery{};             ///< For MQTT: Home Assistant's prefix.

  std::string hostAndPort() const {
    return (host.find(':') != std::string::npos ? "[" + host + "]" : host) + ":" +
           std::to_string(port);
  }
};

/// Where an MQTT client says whether it is online.
inline std::string statusTopicOf(const BrokerAddress& address) {
  const std::string start = address.topic.substr(0, address.topic.find('{'));
  return start + (start.empty() || start.ends_with('/') ? "status" : "/status");
}

struct Receipt {
  std::uint64_t ticket = 0;
  std::string refusal{};  ///< Why the broker will never take it. Empty if it has.
  bool passing = false;   ///< The refusal is only for now. The client sends it again by itself.
};

/// Use it from one thread. After it throws, it is good only for connect() or disconnect().
class BrokerClient {
 public:
  static constexpr std::chrono::milliseconds kConnectTimeout{3000};

  virtual ~BrokerClient() = default;

  /// Returns when the broker has accepted the login.
  virtual void connect(const std::stop_token& stop) = 0;
  /// No receipt comes for anything that was sent before this.
  virtual void disconnect() noexcept = 0;
  virtual void send(const std::string& topic, const std::string& source, std::string_view record,
                    std::uint64_t ticket) = 0;
  /// Adds to `receipts`, also if it throws. Waits at most `time` for the first.
  virtual void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) = 0;
  /// For a broker that keeps a topic's last message. An empty one deletes it.
  virtual void retain(const std::string& /*topic*/, const std::string& /*message*/) {}
  /// False for one that has no lasting connection, while its last message has failed.
  virtual bool isUp() const { return true; }
};

}  // namespace vidette

/// What a client's library exports. Throws UsageError for options that it does not know.
extern "C" VIDETTE_API vidette::BrokerClient* vidette_broker_v1(const vidette::BrokerAddress*);
