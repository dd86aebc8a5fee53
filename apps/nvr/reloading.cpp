#include "nvr/reloading.hpp"

#include <utility>

namespace vidette::nvr {

std::string keepWhatNeedsRestart(const NvrJob& running, NvrJob& next) {
  std::string keys;
  const auto keep = [&](const char* key, const auto& old, auto& wanted) {
    if (std::exchange(wanted, old) != old) keys += (keys.empty() ? "" : ", ") + std::string(key);
  };
  const StorageOptions& storage = running.storage;
  keep("track", running.job.track, next.job.track);
  keep("nvr.recordings", storage.folder, next.storage.folder);
  keep("nvr.segment", storage.segmentSeconds, next.storage.segmentSeconds);
  keep("nvr.retention", storage.retentionSeconds, next.storage.retentionSeconds);
  keep("nvr.event-retention", storage.eventRetentionSeconds, next.storage.eventRetentionSeconds);
  keep("nvr.trust-clock", storage.trustClock, next.storage.trustClock);
  keep("nvr.quota", storage.quotaBytes, next.storage.quotaBytes);
  keep("nvr.reserve", storage.reserveBytes, next.storage.reserveBytes);
  keep("nvr.listen", running.listen, next.listen);
  keep("nvr.url", running.url, next.url);
  keep("nvr.tls.cert", running.tlsCertificate, next.tlsCertificate);
  keep("nvr.tls.key", running.tlsKey, next.tlsKey);
  keep("nvr.proxies", running.proxies, next.proxies);
  keep("nvr.changes", running.changes, next.changes);
  keep("nvr.search.people", running.peopleModel, next.peopleModel);
  keep("nvr.search.text", running.textModel, next.textModel);
  keep("nvr.search.min-height", running.leastPersonHeight, next.leastPersonHeight);
  return keys;
}

}  // namespace vidette::nvr
