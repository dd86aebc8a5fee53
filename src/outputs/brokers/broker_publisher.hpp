#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "outputs/brokers/alert.hpp"
#include "outputs/brokers/broker.hpp"
#include "outputs/brokers/outbox.hpp"
#include "outputs/brokers/topic_owners.hpp"
#include "util/notice.hpp"

namespace vidette {

/// Keeps a connection to a broker, and empties an outbox into it. Publisher is its public face.
class BrokerPublisher {
 public:
  static constexpr std::size_t kMaxRecordBytes = 64 << 10;
  /// How long the end of a stream waits for a broker.
  static constexpr std::chrono::milliseconds kLastFlush{5000};

  /// `topic`, if given, stands in for the URL's path.
  BrokerPublisher(const PublishOptions& options, Notify warn, const std::string& topic = "",
                  std::shared_ptr<TopicOwners> topics = std::make_shared<TopicOwners>());
  ~BrokerPublisher() { close(); }
  BrokerPublisher(const BrokerPublisher&) = delete;
  BrokerPublisher& operator=(const BrokerPublisher&) = delete;

  const BrokerAddress& address() const { return address_; }
  /// Else it takes alerts.
  bool takesRecords() const { return address_.format == "record"; }

  /// Sends its record, or else an alert without a picture for each of its events.
  void publish(const Scene& scene, const FrameTrace& trace = {});
  void publish(const Alert& alert);
  /// Has the broker keep these messages, by topic, in place of the source's earlier ones. Only the
  /// latest of each is sent, and all are sent again after an outage.
  void retain(const std::string& source, std::map<std::string, std::string> messages);
  /// Settles the topic of a source before its first record.
  void expect(const std::string& source) { topics_->topicOf(address_, source); }
  bool flush(std::chrono::milliseconds timeout);
  /// Disconnects. What waits in memory counts as dropped from here on.
  void close();
  PublishStatus status() const;

 private:
  void enqueue(Message message);
  void work(const std::stop_token& stop);
  void exchange(const std::stop_token& stop);
  void sendRetained(std::unique_lock<std::mutex>& lock);
  void settle(std::vector<Receipt>& receipts);
  void tellOfSpool();
  void noteError(const std::string& text);
  /// Says each kind of thing once, until the broker has caught up again.
  void warnOnce(const std::string& kind, const std::string& text);

  PublishOptions options_;
  BrokerAddress address_;
  std::shared_ptr<TopicOwners> topics_;
  Notify warn_;
  std::unique_ptr<BrokerClient> client_;

  mutable std::mutex mutex_;  ///< Never held while the client works, or `warn_` is called.
  std::condition_variable_any changed_;
  Outbox outbox_;
  PublishStatus status_;
  std::set<std::string> said_;
  std::map<std::string, std::map<std::string, std::string>> retained_;  ///< By source and topic.
  std::map<std::string, std::string> toRetain_;
  std::jthread thread_;
};

}  // namespace vidette
