#include "nvr/guard.hpp"

#include <arpa/inet.h>

namespace vidette::nvr {
namespace {

std::string hostIn(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

/// It takes as long wherever they differ.
bool isSameSecret(const std::string& given, const std::string& secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

bool isFromAnotherSite(const Request& request) {
  const std::string site = request.header("Sec-Fetch-Site");
  const std::string origin = request.header("Origin");
  // Browsers send the first only to secure origins. It also holds behind a proxy.
  if (!site.empty()) return site != "same-origin" && site != "none";
  return !origin.empty() && origin != "http://" + request.header("Host") &&
         origin != "https://" + request.header("Host");
}

}  // namespace

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

Reply failure(int status, const std::string& message) {
  return {.status = status, .body = textOf({{"error", message}})};
}

Guard::Guard(const std::string& user, const std::string& password)
    : credentials_(password.empty() ? "" : credentialsOf(user, password)) {}

std::optional<Reply> Guard::refusalOf(const Request& request) {
  // Another site can point a name of its own at this machine.
  if (credentials_.empty() && !isLoopback(hostIn(request.header("Host"))))
    return failure(403, "without a login, the NVR answers only to localhost");
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if ((!reads || request.path.starts_with("/api/")) && isFromAnotherSite(request))
    return failure(403, "other sites may not use this API");
  if (std::optional<Reply> refusal = checkLogin(request)) return refusal;
  // No form can send this type.
  if (!reads && request.method != "DELETE" &&
      !request.header("Content-Type").starts_with("application/json"))
    return failure(415, "the body must be application/json");
  return std::nullopt;
}

std::optional<Reply> Guard::checkLogin(const Request& request) {
  constexpr int kMaxFailures = 10;
  constexpr std::size_t kMaxPeers = 4096;
  if (credentials_.empty()) return std::nullopt;
  const std::string given = request.header("Authorization");
  const std::scoped_lock lock(mutex_);
  if (Clock::now() - minuteStart_ > std::chrono::minutes(1)) {
    failures_.clear();
    minuteStart_ = Clock::now();
  }
  const auto known = failures_.find(request.peer);
  if (known != failures_.end() ? known->second >= kMaxFailures : failures_.size() >= kMaxPeers)
    return failure(429, "too many wrong logins. Try again in a minute.");
  if (isSameSecret(given, credentials_)) return std::nullopt;
  if (!given.empty()) ++failures_[request.peer];
  Reply reply = failure(401, "a login is needed");
  reply.headers["WWW-Authenticate"] = R"(Basic realm="Vidette", charset="UTF-8")";
  return reply;
}

}  // namespace vidette::nvr
