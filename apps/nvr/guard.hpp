#pragma once

#include "nvr/basics.hpp"
#include "nvr/http.hpp"

namespace vidette::nvr {

bool isLoopback(const std::string& host);
Reply failure(int status, const std::string& message);

/// Keeps out other sites, and whoever lacks the login. Any thread may use it.
class Guard {
 public:
  /// An empty password means no login.
  Guard(const std::string& user, const std::string& password);

  std::optional<Reply> refusalOf(const Request& request);

 private:
  std::optional<Reply> checkLogin(const Request& request);

  std::string credentials_;
  std::mutex mutex_;
  std::map<std::string, int> failures_;  ///< By peer, in this minute.
  Clock::time_point minuteStart_;
};

}  // namespace vidette::nvr
