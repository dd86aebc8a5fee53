#include "gst/live/reasons.hpp"

#include <algorithm>
#include <array>

#include "gst/live/attempt.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr unsigned kUnauthorized = 401;
constexpr unsigned kForbidden = 403;
constexpr unsigned kLocked = 423;

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Owned<GError, g_error_free> errorIn(GstMessage* message) {
  GError* error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  return Owned<GError, g_error_free>(error);
}

/// GStreamer and libsoup answer only Basic, and Digest with MD5.
bool needsShaDigest(const std::string& challenges) {
  const std::string all = lowercase(trim(challenges));
  return !all.empty() && std::ranges::all_of(split(all, '\n'), [](std::string_view line) {
    return mentions(line, "sha-256") || mentions(line, "sha-512");
  });
}

std::string loginProblem(const ServerReply& answer, bool hasLogin) {
  const std::string phrase = lowercase(answer.phrase);
  if (answer.status == kLocked || mentions(phrase, "lock"))
    return "the camera has locked the account or this address, as it does after failed logins";
  if (needsShaDigest(answer.challenges))
    return "the camera accepts only Digest SHA-256 logins, which GStreamer cannot send. Allow MD5 "
           "in the camera's security settings";
  if (!hasLogin) return "the login is missing or was refused: put USER:PASSWORD@ in the URL";
  if (answer.status == kForbidden)
    return "the login is missing or was refused: the account may be locked, or may not be allowed "
           "to see this stream";
  return "the login is missing or was refused: check the user name and the password";
}

const char* meaningOf(unsigned status) {
  switch (status) {
    case 400:
      return "the camera does not understand the request: check the URL's path and parameters";
    case 404:
    case 410:
      return "the camera has no stream at this path: check the URL";
    case 405:
    case 501:
    case 505:
    case 551:
      return "the server does not stream from this URL: check its port and path";
    case 429:
    case 453:
    case 503:
      return "the camera is busy or still starting, or has too many viewers";
    case 454:
      return "the camera has dropped the session";
    case 461:
      return "the camera refuses this transport: rtsp:// uses TCP, and rtspu:// uses UDP";
    default:
      return status >= 500 ? "the camera reports an internal error"
                           : "the camera refuses the request";
  }
}

}  // namespace

ServerReply ServerReply::in(GstMessage* error) {
  const GstStructure* details = nullptr;
  gst_message_parse_error_details(error, &details);
  ServerReply answer;
  if (details == nullptr) return answer;
  if (gst_structure_get_uint(details, "rtsp-status-code", &answer.status)) {
    answer.phrase = orEmpty(gst_structure_get_string(details, "rtsp-status-reason"));
  } else if (gst_structure_get_uint(details, "http-status-code", &answer.status)) {
    answer.phrase = errorIn(error)->message;
  }
  if (answer.status < 300) answer = {};
  return answer;
}

bool ServerReply::refusesLogin() const {
  return status == kUnauthorized || status == kForbidden || status == kLocked;
}

void failFor(const ServerReply& answer, const Url& url) {
  const std::string status = concat(" (status ", answer.status, ")");
  if (!answer.refusesLogin()) fail(meaningOf(answer.status), status);
  // Some cameras take the password in the path or the query.
  const bool hasLogin = !url.user.empty() || withoutSecrets(url.rest) != url.rest;
  if (hasLogin) fail<LoginRefused>(loginProblem(answer, true), status);
  fail(loginProblem(answer, false), status);
}

std::string cannotConnectTo(const Url& url) {
  const bool tls = url.scheme == "https" || url.scheme.starts_with("rtsps");
  return concat("cannot connect to ", url.hostAndPort(),
                ": check that the camera is on, and that this is its address and its ",
                tls ? "TLS " : "", "port");
}

std::string reasonIn(GstMessage* error, const Url& url) {
  constexpr const char* kClosed = "the camera closed the connection";
  constexpr std::array<std::pair<const char*, const char*>, 11> kMeanings{{
      {"(Parse error)", "the server at this port does not speak RTSP"},
      {"(Timeout", "the camera does not answer"},
      {"Could not receive message", kClosed},
      {"Could not send message", kClosed},
      {"network error occurred", kClosed},
      {"No supported authentication", "the camera asks for a kind of login that is not supported"},
      {"No supported stream", "the camera offers no stream that can be read over this transport"},
      {"Could not setup transport",
       "the camera offers no stream that can be read over this transport"},
      {"SDP", "the camera's description of its streams (SDP) is missing or faulty"},
      {"not-negotiated", "the stream's format cannot be read, or differs from its description"},
      {"reason error", "the stream broke off, or its data is damaged"},
  }};
  std::string text = textOf(error);
  if (mentions(text, "Failed to connect")) return cannotConnectTo(url);
  for (const auto& [sign, meaning] : kMeanings) {
    if (mentions(text, sign)) return meaning;
  }
  const auto cause = errorIn(error);
  if (g_error_matches(cause.get(), GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND))
    return kNotVideo;
  // A stock text, such as "Could not read from resource", says less than its details.
  const std::string stock = OwnedString(gst_error_get_message(cause->domain, cause->code)).get();
  if (text == stock) return "the source cannot be read, and gives no reason";
  if (text.starts_with(stock + " ("))
    text = text.substr(stock.size() + 2, text.size() - stock.size() - 3);
  if (text.ends_with('.')) text.pop_back();
  if (g_error_matches(cause.get(), GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND) ||
      g_error_matches(cause.get(), GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN))
    return "no installed GStreamer plugin reads this format: " + excerpt(text);
  return text;
}

bool isErrorOf(GstMessage* error, GQuark domain) {
  return errorIn(error)->domain == domain;
}

}  // namespace vidette
