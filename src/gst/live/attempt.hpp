#pragma once

#include <functional>
#include <stop_token>

#include "job/live_location.hpp"
#include "job/live_settings.hpp"
#include "vidette/error.hpp"

namespace vidette {

enum class Medium : std::uint8_t { Video, Sound };

inline std::size_t indexOf(Medium medium) {
  return static_cast<std::size_t>(medium);
}

/// What a user should hear about a source.
enum class Report : std::uint8_t {
  Note,
  NoSound,  ///< Why its sound is left out.
  Offline,  ///< Why it gives no frames. A reason that ends in a full stop says what happens next.
};

/// One try at connecting.
struct Attempt {
  LiveLocation location{};
  LiveSettings settings{};
  unsigned number = 0;
  std::string soundFault{};  ///< Why the attempt before failed, if this one leaves out the sound.
  /// Called on any thread, like the next.
  std::function<void(Report, const std::string&)> report{};
  std::function<void()> onConnected{};  ///< The first data has come.
};

/// The camera refused a login. Repeating it soon could lock the account.
class LoginRefused : public Error {
 public:
  using Error::Error;
};

/// The connection failed, and might work without its sound.
class SoundFault : public Error {
 public:
  using Error::Error;
};

/// Calls `connect` until it returns or a stop is asked for, and reports each failure. An exception
/// from `attempt.report` ends it too.
void keepConnected(const std::stop_token& stop, Attempt attempt,
                   const std::function<void(const Attempt&)>& connect);

}  // namespace vidette
