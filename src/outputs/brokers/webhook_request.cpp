#include "outputs/brokers/webhook_request.hpp"

#include <glib.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/timeline.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"
#include "util/url.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

/// Slack reads <!channel> and links in any text but that of a plain block.
std::string slackEscaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string(1, letter);
  return escaped;
}

std::string slackBody(const nlohmann::json& alert) {
  using Json = nlohmann::json;
  const std::string words = alert.value("title", "") + "\n" + alert.value("text", "");
  const auto section = [](const Json& text) { return Json{{"type", "section"}, {"text", text}}; };
  Json blocks = Json::array({section({{"type", "plain_text"}, {"text", words}, {"emoji", false}})});
  if (alert.contains("link"))
    blocks.push_back(
        section({{"type", "mrkdwn"},
                 {"text", "<" + slackEscaped(alert.value("link", "")) + "|Watch the clip>"}}));
  return Json{{"text", slackEscaped(words)}, {"mrkdwn", false}, {"blocks", blocks}}.dump();
}

/// ntfy takes the picture as the body, so the words go in the query.
void fillForNtfy(const nlohmann::json& alert, bool mayAttach, WebhookRequest& request) {
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty())
      request.url += concat(request.url.find('?') == std::string::npos ? "?" : "&", key, "=",
                            percentEscaped(value));
  };
  add("title", alert.value("title", ""));
  add("click", alert.value("link", ""));
  request.attaches = mayAttach && alert.contains("picture");
  request.body =
      request.attaches ? fromBase64(alert.value("picture", "")) : alert.value("text", "");
  request.headers = {request.attaches ? "Content-Type: image/jpeg" : "Content-Type: text/plain"};
  if (!request.attaches) return;
  add("message", alert.value("text", ""));
  add("filename", alert.value("event_id", "") + ".jpg");
}

/// As the Standard Webhooks specification has it.
std::string signatureOf(const std::string& secret, const std::string& content) {
  constexpr std::string_view kEncoded = "whsec_";
  const std::string key =
      secret.starts_with(kEncoded) ? fromBase64(secret.substr(kEncoded.size())) : secret;
  const Owned<GHmac, g_hmac_unref> hmac(
      g_hmac_new(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(key.data()), key.size()));
  g_hmac_update(hmac.get(), reinterpret_cast<const guchar*>(content.data()), std::ssize(content));
  std::array<char, 32> digest{};
  gsize size = digest.size();
  g_hmac_get_digest(hmac.get(), reinterpret_cast<guint8*>(digest.data()), &size);
  return "v1," + base64Of({digest.data(), size});
}

}  // namespace

WebhookRequest webhookRequestFor(const BrokerAddress& address, const std::string& path,
                                 const std::string& message, bool mayAttach) {
  WebhookRequest request{
      .url = concat(address.tls ? "https://" : "http://", address.hostAndPort(), path),
      .headers = {"Content-Type: application/json"},
      .body = message};
  if (address.format == "slack") request.body = slackBody(nlohmann::json::parse(message));
  if (address.format == "ntfy") fillForNtfy(nlohmann::json::parse(message), mayAttach, request);
  // The same for every attempt, so that a receiver can tell a repeat.
  const std::string id = "msg_" + sha256Of(message).substr(0, 24);
  request.headers.push_back("webhook-id: " + id);
  if (!address.secret.empty()) {
    const std::int64_t now = utcNowNs() / kSecondNs;
    request.headers.push_back(concat("webhook-timestamp: ", now));
    request.headers.push_back("webhook-signature: " +
                              signatureOf(address.secret, concat(id, ".", now, ".", request.body)));
  }
  request.headers.insert(request.headers.end(), address.headers.begin(), address.headers.end());
  return request;
}

}  // namespace vidette
