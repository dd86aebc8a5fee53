#include "nvr/sessions.hpp"

#include <unistd.h>

#include <algorithm>

#include "nvr/private_file.hpp"
#include "nvr/secrets.hpp"

namespace vidette::nvr {
namespace {

std::string sessionKeyOf(const std::string& token, const NvrUser& user) {
  return digestOf(textOf(Json::array({token, user.name, digestOf(user.password)})));
}

bool isCurrent(const Json& session) {
  return session.contains("user") && session.contains("until_ms") &&
         session["until_ms"].is_number() && session["until_ms"] > nowMs();
}

}  // namespace

Sessions::Sessions(std::string path, Tell tell) : path_(std::move(path)), tell_(std::move(tell)) {
  try {
    const Json stored = Json::parse(readPrivateFile(path_), nullptr, false);
    if (stored.is_object()) sessions_ = stored;
  } catch (const std::exception& error) {
    tell_({Notice::Kind::Note, std::string("everyone must sign in again: ") + error.what()});
  }
}

std::string Sessions::open(const NvrUser& user) {
  constexpr std::ptrdiff_t kMaxForEachUser = 100;
  const auto isOwn = [&](const Json& own) { return isCurrent(own) && own["user"] == user.name; };
  std::ptrdiff_t surplus = std::ranges::count_if(sessions_, isOwn) + 1 - kMaxForEachUser;
  Json kept = Json::object();
  for (const auto& [key, session] : sessions_.items()) {
    if (isCurrent(session) && !(isOwn(session) && surplus-- > 0)) kept[key] = session;
  }
  std::string token = randomToken();
  kept[sessionKeyOf(token, user)] = {
      {"user", user.name}, {"until_ms", nowMs() + std::chrono::milliseconds(kLifetime).count()}};
  sessions_ = std::move(kept);
  save();
  return token;
}

bool Sessions::has(const std::string& token, const NvrUser& user) const {
  const auto session = sessions_.find(sessionKeyOf(token, user));
  return session != sessions_.end() && isCurrent(*session);
}

void Sessions::close(const std::string& token, const NvrUser& user) {
  if (sessions_.erase(sessionKeyOf(token, user)) > 0) save();
}

// A full disk must not keep out whoever comes to look at it.
void Sessions::save() {
  try {
    writePrivateFile(path_, textOf(sessions_) + "\n");
  } catch (const Error& error) {
    unlink(path_.c_str());  // Else a restart would bring back a session that was closed.
    tell_({Notice::Kind::Note, std::string("sign-ins will end at a restart: ") + error.what()});
  }
}

}  // namespace vidette::nvr
