#pragma once

#include <map>
#include <mutex>

#include "outputs/brokers/broker_address.hpp"
#include "util/digest.hpp"
#include "util/url.hpp"

namespace vidette {

/// Gives each source a topic of its own. A name such as "a b" loses letters in a topic, so two can
/// meet: the first to ask keeps the plain one. Any thread may use it.
class TopicOwners {
 public:
  std::string topicOf(const BrokerAddress& address, const std::string& source) {
    const std::string name = source.empty() ? "unnamed" : slugOf(source);
    std::string topic = topicFor(address, name);
    if (topic == address.topic) return topic;  // It is meant for all sources.
    if (address.kind != "mqtt" || topic != statusTopicOf(address)) {
      const std::scoped_lock lock(mutex_);
      if (owners_.try_emplace({address.hostAndPort(), topic}, source).first->second == source)
        return topic;
    }
    return topicFor(address, name + "-" + sha256Of(source).substr(0, 8));
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::string> owners_;
};

}  // namespace vidette
