#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "vidette/error.hpp"
#include "vidette/scene.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

struct PublishOptions {
  /// mqtt://, kafka:// or redis://, with an s for TLS, then [USER:PASSWORD@]HOST[:PORT][/TOPIC].
  /// Or a webhook's http:// or https://.
  std::string url{};
  bool eventsOnly = false;  ///< Leave out the records that have no event.
  bool bulk = false;
  std::uint32_t recordLimit = 256;      ///< Maximum records queued in memory.
  std::uint64_t byteLimit = 4 << 20;    ///< Maximum bytes queued in memory.
  std::string spool{};                  ///< A folder in which records with events wait instead.
  std::uint64_t spoolLimit = 64 << 20;  ///< In bytes of records.
};

/// `sent` is always `delivered` + `dropped` + `waiting`.
struct PublishStatus {
  std::string broker{};  ///< Its URL, without secrets.
  bool connected = false;
  std::uint64_t sent = 0;       ///< Handed over, or found in the spool.
  std::uint64_t delivered = 0;  ///< Acknowledged by the broker.
  std::uint64_t dropped = 0;
  std::uint64_t waiting = 0;
  std::uint64_t errors = 0;  ///< Failed connections, and records that were refused.
  std::string lastError{};
};

/// A name for a destination's URL that holds no secret. Throws UsageError if it is no URL.
VIDETTE_API std::string describeDestination(const std::string& url);
/// Sends what a rule's destination would get, and throws with the cause unless it arrives in 8 s.
VIDETTE_API void sendTestAlert(const std::string& url, const std::string& source,
                               const std::string& rule);

class BrokerPublisher;

/// Sends records to a broker, at least once each, from a thread of its own. Any thread may use it.
class VIDETTE_API Publisher {
 public:
  /// Throws for invalid options. If the broker is unreachable, it keeps trying. `warn` is told of
  /// outages and dropped records, on any thread.
  explicit Publisher(const PublishOptions& options,
                     std::function<void(const std::string&)> warn = {});
  /// Does not wait. Call flush() first.
  ~Publisher();
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;

  /// Never waits for the broker. A full queue drops its oldest records, those with events last.
  void publish(const Scene& scene);
  /// Waits until no record is waiting. False if the time ran out first.
  bool flush(std::chrono::milliseconds timeout);
  PublishStatus status() const;

 private:
  std::unique_ptr<BrokerPublisher> publisher_;
};

}  // namespace vidette
