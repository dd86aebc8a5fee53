#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "util/url.hpp"

namespace vidette {

/// A recorder counts the failed logins of all its channels together. So sources with the same host
/// and login take turns until one is accepted, and after two refusals the rest do not try.
class SharedLogin {
 public:
  explicit SharedLogin(const Url& url);

  /// Calls `connect` when it is this source's turn, or throws the others' LoginRefused.
  void use(const std::stop_token& stop, const std::function<void()>& connect);
  /// Call it at most once from within `connect`.
  void accepted();

 private:
  struct Account;

  std::shared_ptr<Account> account_;  ///< Null without a login.
  bool accepted_ = false;
};

}  // namespace vidette
