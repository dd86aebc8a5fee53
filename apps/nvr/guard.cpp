#include "nvr/guard.hpp"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "nvr/json_members.hpp"
#include "nvr/listening.hpp"
#include "nvr/secrets.hpp"

namespace vidette::nvr {
namespace {

std::string hostIn(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

bool isFromAnotherSite(const Request& request) {
  const std::string site = request.header("Sec-Fetch-Site");
  const std::string origin = request.header("Origin");
  // Browsers send the first only to secure origins, and a proxy may change the host.
  if (!site.empty()) return site != "same-origin" && site != "none";
  return !origin.empty() && !isFromPage(request) && origin != "http://" + request.header("Host") &&
         origin != "https://" + request.header("Host");
}

bool onlyReads(const Request& request) {
  return request.method == "GET" || request.method == "HEAD";
}

/// A Basic challenge would put the browser's own dialog in front of the page's.
Reply challenged(Reply reply, const Request& request) {
  const bool inPage = isFromPage(request) || !request.header("Referer").empty() ||
                      (request.path == "/" && request.header("Accept").starts_with("text/html"));
  if (reply.status == 401)
    reply.headers["WWW-Authenticate"] =
        inPage ? R"(Cookie realm="Vidette")" : R"(Basic realm="Vidette", charset="UTF-8")";
  return reply;
}

/// "site.changes.json" gives "site.sessions.json".
std::string sessionsPathOf(std::filesystem::path changes) {
  if (changes.replace_extension().extension() == ".changes") changes.replace_extension();
  return changes += ".sessions.json";
}

}  // namespace

Reply failure(int status, const std::string& message) {
  return {.status = status, .body = textOf({{"error", message}})};
}

bool isFromPage(const Request& request) {
  return request.header("X-Requested-With") == "Vidette";
}

Guard::Guard(const NvrJob& job, const Tell& tell)
    : proxies_(job.proxies),
      secure_(!job.tlsCertificate.empty()),
      users_(usersOf(job)),
      sessions_(sessionsPathOf(job.changes), tell) {
  for (const std::string& proxy : proxies_) {
    if (in6_addr address{}; inet_pton(AF_INET, proxy.c_str(), &address) != 1 &&
                            inet_pton(AF_INET6, proxy.c_str(), &address) != 1)
      throw UsageError("nvr.proxies has '" + proxy + "'; expected an IP address");
  }
}

void Guard::setUsers(std::vector<NvrUser> users) {
  const std::scoped_lock lock(mutex_);
  users_ = std::move(users);
}

std::optional<Reply> Guard::refusalOf(const Request& request, bool open) {
  // Another site can point a name of its own at this machine.
  if (visitorWith({}) && !isLoopback(hostIn(request.header("Host"))))
    return failure(403, "without a login, the NVR answers only to localhost");
  const bool reads = onlyReads(request);
  if ((!reads || request.path.starts_with("/api/")) && isFromAnotherSite(request))
    return failure(403, "other sites may not use this API");
  if (std::optional<Reply> refusal = open ? std::nullopt : checkLogin(request))
    return challenged(*refusal, request);
  // No form can send this type.
  if (!reads && request.method != "DELETE" &&
      !request.header("Content-Type").starts_with("application/json"))
    return failure(415, "the body must be application/json");
  return std::nullopt;
}

std::optional<Reply> Guard::checkLogin(const Request& request) {
  const Credentials given = credentialsOf(request);
  // Whoever has signed in is never locked out.
  if (!visitorWith({.token = given.token})) {
    if (given.name.empty()) return failure(401, "a login is needed");
    const std::scoped_lock lock(mutex_);
    if (std::optional<Reply> refusal = tryLogin(request, given)) return refusal;
  }
  if (!onlyReads(request) && visitorWith(given).value_or(Visitor{.viewer = true}).viewer)
    return failure(403, "a viewer cannot change anything");
  return std::nullopt;
}

Guard::Credentials Guard::credentialsOf(const Request& request) const {
  Credentials given;
  const std::string cookies = "; " + request.header("Cookie");
  if (const std::size_t at = cookies.find("; " + cookie_ + "="); at != std::string::npos) {
    const std::size_t start = cookies.find('=', at) + 1;
    given.token = cookies.substr(start, cookies.find(';', start) - start);
  }
  const std::string header = request.header("Authorization");
  if (strncasecmp(header.c_str(), "Basic ", 6) != 0) return given;
  const std::string login = fromBase64(header.substr(6));
  given.name = login.substr(0, login.find(':'));
  given.password = login.substr(std::min(given.name.size() + 1, login.size()));
  return given;
}

std::optional<Guard::Visitor> Guard::visitorWith(const Credentials& credentials) const {
  const std::scoped_lock lock(mutex_);
  if (users_.empty()) return Visitor{};
  for (const NvrUser& user : users_) {
    if (!credentials.token.empty() && sessions_.has(credentials.token, user))
      return Visitor{user.name, user.viewer, true};
  }
  const NvrUser* user = userWith(credentials.name, credentials.password);
  return user != nullptr ? std::optional(Visitor{user->name, user->viewer}) : std::nullopt;
}

const NvrUser* Guard::userWith(const std::string& name, const std::string& password) const {
  const auto user = std::ranges::find(users_, name, &NvrUser::name);
  // How long digests take to compare tells nothing about the password.
  const bool right = digestOf(password) == digestOf(user != users_.end() ? user->password : "");
  return right && user != users_.end() ? &*user : nullptr;
}

std::string Guard::addressOf(const Request& request) const {
  const std::string peer = request.peer.substr(request.peer.starts_with("::ffff:") ? 7 : 0);
  const std::string chain = request.header("X-Forwarded-For");
  // A client can put anything before what the proxy adds.
  return std::ranges::count(proxies_, peer) > 0 && !chain.empty()
             ? chain.substr(chain.find_last_of(", ") + 1)
             : peer;
}

std::optional<Reply> Guard::tryLogin(const Request& request, const Credentials& login) {
  constexpr std::size_t kMaxGuesses = 10;
  constexpr std::size_t kMaxGuessers = 4096;
  if (Clock::now() - minuteStart_ > std::chrono::minutes(1)) {
    guesses_.clear();
    minuteStart_ = Clock::now();
  }
  // Behind a proxy all have one address, so each name is counted apart. In a flood, only names are.
  std::string guesser = digestOf(addressOf(request) + "\n" + login.name);
  if (guesses_.size() >= kMaxGuessers && !guesses_.contains(guesser))
    guesser = std::ranges::count(users_, login.name, &NvrUser::name) > 0 ? login.name : "";
  if (const auto known = guesses_.find(guesser);
      known != guesses_.end() && known->second.size() >= kMaxGuesses) {
    Reply reply = failure(429, "too many wrong logins. Try again in a minute.");
    reply.headers["Retry-After"] = "60";
    return reply;
  }
  if (userWith(login.name, login.password) != nullptr) return std::nullopt;
  // A client that repeats an old password is not guessing.
  guesses_[guesser].insert(digestOf(login.password));
  return failure(401, "the user or the password is wrong");
}

// Without a path, it is for the folder of /session, wherever a proxy has put that. Lax, so that
// a link in a message finds its reader signed in.
std::string Guard::cookieFor(const Request& request, const std::string& token) const {
  const bool secure = secure_ || request.header("Origin").starts_with("https://");
  const std::chrono::seconds life = token.empty() ? std::chrono::seconds() : Sessions::kLifetime;
  return cookie_ + "=" + token +
         "; HttpOnly; SameSite=Lax; Max-Age=" + std::to_string(life.count()) +
         (secure ? "; Secure" : "");
}

Reply Guard::signIn(const Request& request) {
  Json body = parseObject(request.body, "the body");
  const Credentials login{.name = textIn("user", body["user"]),
                          .password = textIn("password", body["password"], 8192)};
  const std::scoped_lock lock(mutex_);
  if (std::optional<Reply> refusal = tryLogin(request, login)) return challenged(*refusal, request);
  const std::string token = sessions_.open(*userWith(login.name, login.password));
  return {.body = "{}", .headers = {{"Set-Cookie", cookieFor(request, token)}}};
}

Reply Guard::signOut(const Request& request) {
  const std::string token = credentialsOf(request).token;
  const std::scoped_lock lock(mutex_);
  for (const NvrUser& user : users_) sessions_.close(token, user);
  return {.body = "{}", .headers = {{"Set-Cookie", cookieFor(request, "")}}};
}

}  // namespace vidette::nvr
