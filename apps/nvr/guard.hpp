#pragma once

#include <set>

#include "nvr/http.hpp"
#include "nvr/sessions.hpp"

namespace vidette::nvr {

Reply failure(int status, const std::string& message);
/// Whether it has the header that the page sends, which no other site can.
bool isFromPage(const Request& request);

/// Keeps out other sites and whoever lacks a login, and keeps viewers from changing anything. Any
/// thread may use it.
class Guard {
 public:
  /// What a request shows to be let in.
  struct Credentials {
    std::string token{};
    std::string name{};  ///< Of a Basic login, like the next.
    std::string password{};
  };

  struct Visitor {
    std::string name{};  ///< Empty where no login is needed.
    bool viewer = false;
    bool signedIn = false;  ///< On the page, and not by Basic.
  };

  Guard(const NvrJob& job, const Tell& tell);

  /// Browsers share cookies between ports, so it names its own by the port. Call it first.
  void setPort(int port) { cookie_ = "vidette_" + std::to_string(port); }
  void setUsers(std::vector<NvrUser> users);

  /// `open` is for what needs no login.
  std::optional<Reply> refusalOf(const Request& request, bool open);
  Credentials credentialsOf(const Request& request) const;
  /// It counts no wrong login, so it is for requests that were let in.
  std::optional<Visitor> visitorWith(const Credentials& credentials) const;

  Reply signIn(const Request& request);
  Reply signOut(const Request& request);

 private:
  std::string addressOf(const Request& request) const;
  std::string cookieFor(const Request& request, const std::string& token) const;
  std::optional<Reply> checkLogin(const Request& request);
  // These need `mutex_`.
  const NvrUser* userWith(const std::string& name, const std::string& password) const;
  /// Nothing if the login is right.
  std::optional<Reply> tryLogin(const Request& request, const Credentials& login);

  const std::vector<std::string> proxies_;
  const bool secure_;
  std::string cookie_;

  mutable std::mutex mutex_;  ///< Guards what follows.
  std::vector<NvrUser> users_;
  Sessions sessions_;
  /// Digests of this minute's wrong passwords, by a digest of the address and the name.
  std::map<std::string, std::set<std::string>> guesses_;
  Clock::time_point minuteStart_;
};

}  // namespace vidette::nvr
