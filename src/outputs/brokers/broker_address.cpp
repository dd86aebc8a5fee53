#include "outputs/brokers/broker_address.hpp"

#include <glib.h>

#include <algorithm>
#include <array>

#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

constexpr std::string_view kSourceMark = "{source}";

struct BrokerKind {
  std::string_view name;
  int port;
  int tlsPort;
};

constexpr std::array kBrokerKinds{BrokerKind{"mqtt", 1883, 8883}, BrokerKind{"kafka", 9092, 9093},
                                  BrokerKind{"redis", 6379, 6379}};

void readQuery(const Url& url, BrokerAddress& address) {
  const std::map<std::string, std::string*> common{{"ca", &address.caFile},
                                                   {"cert", &address.certificateFile},
                                                   {"key", &address.keyFile},
                                                   {"client-id", &address.clientId}};
  for (const auto& [key, value] : url.query())
    (common.contains(key) ? *common.at(key) : address.options[key]) = value;
  for (const std::string& file : {address.caFile, address.certificateFile, address.keyFile}) {
    if (file.empty()) continue;
    if (!address.tls)
      fail<UsageError>("a certificate is given, but TLS needs ", address.kind, "s://");
    requireFile(file, "certificate or key");
  }
  if (address.certificateFile.empty() != address.keyFile.empty())
    fail<UsageError>("a client certificate needs both cert= and key=");
}

void checkTopic(const BrokerAddress& address) {
  constexpr std::size_t kMaxTopic = 200;
  const std::string topic = topicFor(address, "x");
  const auto isAllowed = [&](char letter) {
    if (address.kind == "kafka")
      return g_ascii_isalnum(letter) || letter == '.' || letter == '_' || letter == '-';
    return !g_ascii_iscntrl(letter) && (address.kind != "mqtt" || (letter != '+' && letter != '#'));
  };
  if (topic.size() > kMaxTopic || !std::ranges::all_of(topic, isAllowed) ||
      validUtf8(topic) != topic)
    fail<UsageError>("'", excerpt(address.topic), "' cannot be a topic for ", address.kind,
                     ": it is over ", kMaxTopic, " bytes, or has a character that is not allowed");
}

}  // namespace

BrokerAddress brokerAddressOf(const std::string& text, const std::string& topic) {
  const Url url = Url::parse(text);
  const bool tls = url.scheme.ends_with('s') && url.scheme != "redis";
  const auto* kind = std::ranges::find(
      kBrokerKinds, url.scheme.substr(0, url.scheme.size() - (tls ? 1 : 0)), &BrokerKind::name);
  if (kind == kBrokerKinds.end())
    fail<UsageError>("cannot publish to ", url.scheme,
                     "://; expected mqtt, kafka or redis, or mqtts, kafkas or rediss for TLS");
  if (url.host.empty()) fail<UsageError>("the broker's URL has no host");
  const int usualPort = tls ? kind->tlsPort : kind->port;
  BrokerAddress address{.kind = std::string(kind->name),
                        .host = url.host,
                        .port = url.port != 0 ? url.port : usualPort,
                        .tls = tls,
                        .user = url.user,
                        .password = url.password,
                        .topic = url.path()};
  readQuery(url, address);
  // Two clients with one id would take turns to throw each other out.
  if (address.clientId.empty())
    address.clientId =
        "vidette-" + std::string(Owned<char, g_free>(g_uuid_string_random()).get(), 13);

  if (address.kind == "redis" && parseNumber(address.topic))
    address.options["db"] = std::exchange(address.topic, "");
  while (address.topic.ends_with('/')) address.topic.pop_back();
  if (address.topic.empty()) address.topic = "vidette";
  if (address.kind == "mqtt" && address.topic.find(kSourceMark) == std::string::npos)
    address.topic += concat("/", kSourceMark);
  if (!topic.empty()) address.topic = topic;
  if (address.kind == "kafka") std::ranges::replace(address.topic, '/', '.');
  checkTopic(address);
  return address;
}

std::string topicFor(const BrokerAddress& address, const std::string& name) {
  std::string topic = address.topic;
  if (const std::size_t at = topic.find(kSourceMark); at != std::string::npos)
    topic.replace(at, kSourceMark.size(), name);
  return topic;
}

std::unique_ptr<BrokerClient> makeBrokerClient(const BrokerAddress& address) {
  void* entry = symbolOfPart("broker-" + address.kind, "vidette_broker_v1");
  return std::unique_ptr<BrokerClient>(
      reinterpret_cast<decltype(&vidette_broker_v1)>(entry)(&address));
}

}  // namespace vidette
