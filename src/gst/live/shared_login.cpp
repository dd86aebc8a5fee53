#include "gst/live/shared_login.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "gst/live/attempt.hpp"

namespace vidette {

struct SharedLogin::Account {
  using Clock = std::chrono::steady_clock;

  std::mutex mutex;
  std::condition_variable_any changed;
  int connections = 0;
  const SharedLogin* trying = nullptr;
  Clock::time_point turnEnd;
  int refusals = 0;
  Clock::time_point refused;
  std::string reason;
};

SharedLogin::SharedLogin(const Url& url) {
  if (url.user.empty()) return;
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Account>> accounts;
  const std::scoped_lock lock(mutex);
  std::erase_if(accounts, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Account>& known =
      accounts[Url{"", url.user, url.password, url.host, url.port}.withLogin()];
  account_ = known.lock();
  if (!account_) known = account_ = std::make_shared<Account>();
}

void SharedLogin::use(const std::stop_token& stop, const std::function<void()>& connect) {
  // A host that does not answer must not hold up its other sources for long.
  constexpr std::chrono::seconds kLongestTurn{1};
  // Less than the shortest pause after a refusal.
  constexpr std::chrono::minutes kRemembered{4};
  // One may be for a channel that this user is not allowed to see.
  constexpr int kMaxRefusals = 2;
  if (!account_) return connect();
  Account& account = *account_;
  std::unique_lock lock(account.mutex);
  const auto isFree = [&] { return account.connections > 0 || account.trying == nullptr; };
  while (!isFree() && Account::Clock::now() < account.turnEnd) {
    account.changed.wait_until(lock, stop, Account::Clock::time_point(account.turnEnd), isFree);
    if (stop.stop_requested()) return;
  }
  if (account.connections > 0) account.refusals = 0;
  // A login that several channels have refused is wrong, and one try in each round is enough.
  if (account.refusals > 0 && Account::Clock::now() - account.refused > kRemembered) {
    account.refusals = account.refusals >= kMaxRefusals ? kMaxRefusals - 1 : 0;
    account.refused = Account::Clock::now();
  }
  if (account.refusals >= kMaxRefusals) throw LoginRefused(account.reason);
  account.trying = this;
  account.turnEnd = Account::Clock::now() + kLongestTurn;
  lock.unlock();

  const std::shared_ptr<void> leaving(this, [&](void* /*self*/) {
    const std::scoped_lock held(account.mutex);
    account.connections -= std::exchange(accepted_, false) ? 1 : 0;
    if (account.trying == this) account.trying = nullptr;
    account.changed.notify_all();
  });
  try {
    connect();
  } catch (const LoginRefused& refusal) {
    const std::scoped_lock held(account.mutex);
    ++account.refusals;
    account.refused = Account::Clock::now();
    account.reason = refusal.what();
    throw;
  }
}

void SharedLogin::accepted() {
  if (!account_) return;
  const std::scoped_lock lock(account_->mutex);
  accepted_ = true;
  ++account_->connections;
  account_->changed.notify_all();
}

}  // namespace vidette
