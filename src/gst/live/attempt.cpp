#include "gst/live/attempt.hpp"

#include "gst/live/shared_login.hpp"
#include "util/descriptors.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/retry.hpp"

namespace vidette {

void keepConnected(const std::stop_token& stop, Attempt attempt,
                   const std::function<void(const Attempt&)>& connect) {
  // Cameras lock an account after five failures, and remember them for about half an hour.
  constexpr std::chrono::minutes kFirstLoginPause{5};
  constexpr std::chrono::minutes kLongestLoginPause{60};
  constexpr std::size_t kAttemptDescriptors = 32;
  std::chrono::minutes loginPause = kFirstLoginPause;
  SharedLogin login(attempt.location.url);
  attempt.onConnected = [&] {
    logInfo(Topic::Live, "connected to ", attempt.location.name);
    login.accepted();
    loginPause = kFirstLoginPause;
  };
  for (Retry retry; retry.await(stop); ++attempt.number) {
    logInfo(Topic::Live, "connecting to ", attempt.location.name, ", attempt ", attempt.number);
    try {
      requireDescriptors(kAttemptDescriptors);
      return login.use(stop, [&] { connect(attempt); });
    } catch (const SoundFault& fault) {
      attempt.soundFault = attempt.location.censored(fault.what());
      continue;
    } catch (const LoginRefused& refusal) {
      attempt.report(Report::Offline,
                     concat(attempt.location.censored(refusal.what()),
                            ". Cameras lock an account after a few failed logins, so the next "
                            "attempt is in ",
                            loginPause.count(), " minutes, or when the settings change."));
      sleepFor(stop, std::exchange(loginPause, std::min(2 * loginPause, kLongestLoginPause)));
    } catch (const std::exception& error) {
      const std::string reason = attempt.location.censored(error.what());
      logInfo(Topic::Live, attempt.location.name, " is lost: ", reason);
      attempt.report(Report::Offline, reason);
    }
    attempt.soundFault.clear();
  }
}

}  // namespace vidette
