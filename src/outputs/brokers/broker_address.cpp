#include "outputs/brokers/broker_address.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "outputs/brokers/webhook.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/url.hpp"
#include "vidette/publisher.hpp"

namespace vidette {
namespace {

constexpr std::string_view kSourceMark = "{source}";

struct BrokerKind {
  std::string_view name;
  int port;
  int tlsPort;
};

constexpr std::array kBrokerKinds{BrokerKind{"mqtt", 1883, 8883}, BrokerKind{"kafka", 9092, 9093},
                                  BrokerKind{"redis", 6379, 6379}, BrokerKind{"http", 80, 443}};

using UrlOptions = std::vector<std::pair<std::string, std::string>>;

/// Removes what follows '#', which is never sent.
UrlOptions takeFragment(Url& url) {
  const std::size_t mark = url.rest.find('#');
  if (mark == std::string::npos) return {};
  const UrlOptions options = Url{.rest = "?" + url.rest.substr(mark + 1)}.query();
  url.rest.resize(mark);
  return options;
}

std::string variableNamed(const std::string& name) {
  const char* value = g_getenv(name.c_str());
  // What was given in place of a name may be the secret itself.
  const bool isName = std::ranges::all_of(
      name, [](char own) { return g_ascii_isupper(own) || g_ascii_isdigit(own) || own == '_'; });
  if (value == nullptr || trim(value).empty())
    fail<UsageError>("a destination names ", isName ? excerpt(name) : "a variable",
                     ", which is not set in the environment");
  return std::string(trim(value));
}

std::string headerFrom(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::string name = text.substr(0, colon);
  if (colon == std::string::npos || name.empty() || !std::ranges::all_of(name, [](char own) {
        return g_ascii_isalnum(own) || own == '-' || own == '_';
      }))
    fail<UsageError>("a header must be written like header=Authorization:VARIABLE");
  const std::string value = variableNamed(text.substr(colon + 1));
  if (std::ranges::any_of(value, [](char own) { return g_ascii_iscntrl(own); }))
    fail<UsageError>("the value of the header ", name, " is not one line of text");
  return name + ": " + value;
}

std::string usualFormatAt(const std::string& host) {
  if (lowercase(host) == "hooks.slack.com") return "slack";
  return lowercase(host).starts_with("ntfy.") ? "ntfy" : "record";
}

void checkFormat(const BrokerAddress& address) {
  const bool web = address.kind == "http";
  const std::string& format = address.format;
  if (format != "record" && format != "compact" &&
      !(web && (format == "ntfy" || format == "slack")))
    fail<UsageError>("the format is '", excerpt(format), "'; expected record or compact",
                     web ? ", ntfy or slack" : "");
  if (web && !address.options.empty())
    fail<UsageError>("a webhook has no option '", excerpt(address.options.begin()->first),
                     "'; expected format, header, sign, ca, cert or key");
  if (address.discovery.find_first_of("+#") != std::string::npos ||
      validUtf8(address.discovery) != address.discovery)
    fail<UsageError>("discovery must be Home Assistant's prefix, which is usually homeassistant");
}

void readOptions(const UrlOptions& options, BrokerAddress& address) {
  const std::map<std::string, std::string*> common{{"ca", &address.caFile},
                                                   {"cert", &address.certificateFile},
                                                   {"key", &address.keyFile},
                                                   {"client-id", &address.clientId},
                                                   {"format", &address.format}};
  for (const auto& [key, value] : options) {
    if (address.kind == "http" && key == "header") {
      address.headers.push_back(headerFrom(value));
    } else if (address.kind == "http" && key == "sign") {
      address.secret = variableNamed(value);
    } else if (address.kind == "mqtt" && key == "discovery") {
      address.discovery = value.empty() || value == "true" ? "homeassistant" : value;
    } else {
      (common.contains(key) ? *common.at(key) : address.options[key]) = value;
    }
  }
  checkFormat(address);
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
  Url url = Url::parse(text);
  UrlOptions options = takeFragment(url);
  const bool tls = url.scheme.ends_with('s') && url.scheme != "redis";
  const auto* kind = std::ranges::find(
      kBrokerKinds, url.scheme.substr(0, url.scheme.size() - (tls ? 1 : 0)), &BrokerKind::name);
  if (kind == kBrokerKinds.end())
    fail<UsageError>("cannot publish to ", url.scheme,
                     "://; expected mqtt, kafka, redis or http, or one of those with an s for TLS");
  if (url.host.empty()) fail<UsageError>("the broker's URL has no host");
  const int usualPort = tls ? kind->tlsPort : kind->port;
  BrokerAddress address{.kind = std::string(kind->name),
                        .host = url.host,
                        .port = url.port != 0 ? url.port : usualPort,
                        .tls = tls,
                        .user = url.user,
                        .password = url.password,
                        .topic = url.path()};
  if (address.kind == "http") {
    address.format = usualFormatAt(url.host);
    address.topic = url.rest;  // The query is the receiver's.
    readOptions(options, address);
    if (std::ranges::any_of(url.rest, [](unsigned char own) { return own <= ' '; }))
      fail<UsageError>("a webhook's URL has a space or a control character");
    return address;
  }
  std::ranges::move(url.query(), std::back_inserter(options));
  readOptions(options, address);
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

std::string urlForRule(const std::string& url) {
  const std::string rest = Url::parse(url).rest;
  if (brokerAddressOf(url).format != "record" || rest.find("format=record") != std::string::npos)
    return url;
  return url + (rest.find('#') == std::string::npos ? "#" : "&") + "format=compact";
}

std::string describeDestination(const std::string& text) {
  Url url = Url::parse(text);
  takeFragment(url);
  // For most webhooks, the path is the password.
  if (url.scheme.starts_with("http") && url.rest.size() > 1)
    url.rest = concat("/...", sha256Of(url.rest).substr(0, 6));
  return withoutSecrets(url.withoutLogin());
}

std::string topicFor(const BrokerAddress& address, const std::string& name) {
  std::string topic = address.topic;
  if (const std::size_t at = topic.find(kSourceMark); at != std::string::npos)
    topic.replace(at, kSourceMark.size(), name);
  return topic;
}

std::unique_ptr<BrokerClient> makeBrokerClient(const BrokerAddress& address) {
  if (address.kind == "http") return makeWebhookClient(address);
  void* entry = symbolOfPart("broker-" + address.kind, "vidette_broker_v1");
  return std::unique_ptr<BrokerClient>(
      reinterpret_cast<decltype(&vidette_broker_v1)>(entry)(&address));
}

}  // namespace vidette
