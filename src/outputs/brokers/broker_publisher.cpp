#include "outputs/brokers/broker_publisher.hpp"

#include "core/mapping.hpp"
#include "outputs/brokers/broker_address.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/retry.hpp"
#include "util/threads.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

PublishOptions checked(const PublishOptions& options) {
  constexpr std::uint32_t kMaxRecords = 65536;
  if (options.recordLimit < 1 || options.recordLimit > kMaxRecords)
    fail<UsageError>("the queue limit is ", options.recordLimit, "; expected 1 to ", kMaxRecords);
  if (std::min(options.byteLimit, options.spoolLimit) < BrokerPublisher::kMaxRecordBytes)
    fail<UsageError>("a limit in bytes must be at least ", BrokerPublisher::kMaxRecordBytes);
  return options;
}

Scene eventsOf(const Scene& scene) {
  return {.source = scene.source,
          .generation = scene.generation,
          .sequence = scene.sequence,
          .ptsNs = scene.ptsNs,
          .size = uprightSize(scene.size, scene.orientation),
          .durationNs = scene.durationNs,
          .events = scene.events,
          .utcNs = scene.utcNs};
}

}  // namespace

BrokerPublisher::BrokerPublisher(const PublishOptions& options, Notify warn,
                                 const std::string& topic, std::shared_ptr<TopicOwners> topics)
    : options_(checked(options)),
      address_(brokerAddressOf(options.url, topic)),
      topics_(std::move(topics)),
      warn_(std::move(warn)),
      client_(makeBrokerClient(address_)),
      outbox_(options, concat(address_.kind, " ", address_.hostAndPort(), " ", address_.topic,
                              takesRecords() ? "" : " alerts")),
      status_{.broker = describeDestination(options.url)},
      thread_(startThread([this](const std::stop_token& stop) { work(stop); })) {
  tellOfSpool();
}

void BrokerPublisher::publish(const Scene& scene, const FrameTrace& trace) {
  if (!takesRecords()) {
    for (const Event& event : scene.events) {
      if (isNews(event, scene)) publish(Alert::of(event, scene));
    }
    return;
  }
  const bool hasEvents = !scene.events.empty();
  if (options_.eventsOnly && !hasEvents) return;
  std::string record = toJson(scene, {options_.bulk});
  if (record.size() <= kMaxRecordBytes)
    return enqueue({0, scene.source, std::move(record), hasEvents, trace});

  const std::string problem =
      concat("a record of ", scene.source, " has ", record.size(), " bytes, and at most ",
             kMaxRecordBytes, " are published. Only the events of such records are sent.");
  {
    const std::scoped_lock lock(mutex_);
    outbox_.dropAtOnce();
  }
  noteError(problem);
  warnOnce("size", problem);
  if (hasEvents && (record = toJson(eventsOf(scene))).size() <= kMaxRecordBytes)
    enqueue({0, scene.source, std::move(record), true, trace});
}

void BrokerPublisher::publish(const Alert& alert) {
  enqueue({0, alert.source, alert.json(), true});
}

void BrokerPublisher::retain(const std::string& source,
                             std::map<std::string, std::string> messages) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string>& earlier = retained_[source];
  for (const auto& [topic, message] : earlier) {
    if (!messages.contains(topic)) toRetain_[topic].clear();
  }
  for (const auto& [topic, message] : messages) {
    if (earlier[topic] != message) toRetain_[topic] = message;
  }
  earlier = std::move(messages);
  changed_.notify_all();
}

void BrokerPublisher::sendRetained(std::unique_lock<std::mutex>& lock) {
  while (!toRetain_.empty()) {
    const auto [topic, message] = *toRetain_.begin();
    lock.unlock();
    client_->retain(topic, message);
    lock.lock();
    if (toRetain_[topic] == message) toRetain_.erase(topic);
    changed_.notify_all();
  }
}

void BrokerPublisher::enqueue(Message message) {
  std::unique_lock lock(mutex_);
  const std::uint64_t before = outbox_.waiting();
  outbox_.add(std::move(message));
  const bool overflowed = outbox_.waiting() <= before;
  const std::string problem = outbox_.takeProblem();
  lock.unlock();
  changed_.notify_all();
  if (overflowed) logDebug(Topic::Broker, status_.broker, ": dropped the oldest record");
  if (overflowed) warnOnce("backlog", "the backlog is full, so the oldest records are dropped");
  tellOfSpool();
  if (problem.empty()) return;
  noteError(problem);
  warnOnce("spool", problem + ". Events wait in memory instead.");
}

bool BrokerPublisher::flush(std::chrono::milliseconds timeout) {
  constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24 * 365);
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::min(timeout, kLongest),
                           [this] { return outbox_.waiting() == 0 && toRetain_.empty(); });
}

void BrokerPublisher::close() {
  thread_ = {};
  const std::scoped_lock lock(mutex_);
  outbox_.abandon();
}

PublishStatus BrokerPublisher::status() const {
  const std::scoped_lock lock(mutex_);
  PublishStatus status = status_;
  outbox_.report(status);
  return status;
}

void BrokerPublisher::work(const std::stop_token& stop) {
  prepareNetworkThread("vdt-publish");
  for (Retry retry; retry.await(stop);) {
    try {
      client_->connect(stop);
      logInfo(Topic::Broker, "connected to ", status_.broker);
      exchange(stop);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) {
        noteError(error.what());
        warnOnce("outage", concat(error.what(), ". Trying again."));
      }
    }
    client_->disconnect();
    const std::scoped_lock lock(mutex_);
    status_.connected = false;
    outbox_.rewind();
    // The broker may have lost them.
    for (const auto& [source, messages] : retained_)
      toRetain_.insert(messages.begin(), messages.end());
  }
}

void BrokerPublisher::exchange(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr auto kPatience = 20s;
  Clock::time_point heard = Clock::now();
  std::vector<Receipt> receipts;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    status_.connected = client_->isUp();
    if (outbox_.underWay() == 0) {
      changed_.wait_for(lock, stop, 200ms,
                        [this] { return outbox_.hasNext() || !toRetain_.empty(); });
      heard = Clock::now();
    }
    sendRetained(lock);
    while (const std::optional<Message> message = outbox_.takeNext()) {
      lock.unlock();
      client_->send(topics_->topicOf(address_, message->source), message->source, message->record,
                    message->ticket);
      lock.lock();
    }
    const bool expects = outbox_.underWay() > 0;
    lock.unlock();
    try {
      client_->poll(expects ? 5ms : 0ms, receipts);
    } catch (const std::exception&) {
      settle(receipts);
      throw;
    }
    if (!receipts.empty()) heard = Clock::now();
    settle(receipts);
    tellOfSpool();
    if (Clock::now() - heard > kPatience)
      fail("nothing was acknowledged for ", kPatience.count(), " s");
  }
}

void BrokerPublisher::settle(std::vector<Receipt>& receipts) {
  for (const Receipt& receipt : std::exchange(receipts, {})) {
    if (receipt.passing) {
      noteError(receipt.refusal);
      warnOnce("delay", "a record was refused for now, and is sent again: " + receipt.refusal);
      continue;
    }
    if (!receipt.refusal.empty()) {
      noteError(receipt.refusal);
      warnOnce("refusal", "a record was refused: " + receipt.refusal);
    }
    std::unique_lock lock(mutex_);
    outbox_.settle(receipt.ticket, receipt.refusal.empty());
    const bool isBack = receipt.refusal.empty() && said_.erase("outage") > 0;
    if (isBack) said_.erase("backlog");
    lock.unlock();
    changed_.notify_all();
    if (isBack && warn_) warn_(status_.broker + " accepts records again");
  }
}

void BrokerPublisher::tellOfSpool() {
  std::unique_lock lock(mutex_);
  const std::string note = outbox_.takeNote();
  lock.unlock();
  if (!note.empty() && warn_) warn_(concat(status_.broker, ": ", note));
}

void BrokerPublisher::noteError(const std::string& text) {
  logInfo(Topic::Broker, status_.broker, ": ", text);
  const std::scoped_lock lock(mutex_);
  ++status_.errors;
  status_.lastError = text;
}

void BrokerPublisher::warnOnce(const std::string& kind, const std::string& text) {
  std::unique_lock lock(mutex_);
  const bool isNew = said_.insert(kind).second;
  lock.unlock();
  if (isNew && warn_) warn_(concat(status_.broker, ": ", text));
}

void sendTestAlert(const std::string& url, const std::string& source, const std::string& rule) {
  BrokerPublisher publisher({.url = urlForRule(url)}, nullptr);
  const Event event{.id = "test",
                    .type = "rule",
                    .label = "test",
                    .confidence = 1,
                    .name = rule.empty() ? "test" : rule};
  publisher.publish(Scene{.source = source, .events = {event}, .utcNs = utcNowNs()});
  // The first failure is the answer.
  constexpr int kSteps = 80;
  for (int step = 0; step < kSteps && publisher.status().errors == 0; ++step) {
    if (publisher.flush(std::chrono::milliseconds(100))) break;
  }
  const PublishStatus status = publisher.status();
  if (status.delivered == 0)
    fail(status.broker, ": ",
         status.errors > 0 ? status.lastError : "it did not answer within 8 s");
}

Publisher::Publisher(const PublishOptions& options, std::function<void(const std::string&)> warn)
    : publisher_(std::make_unique<BrokerPublisher>(options, std::move(warn))) {}

Publisher::~Publisher() = default;

void Publisher::publish(const Scene& scene) {
  publisher_->publish(scene);
}

bool Publisher::flush(std::chrono::milliseconds timeout) {
  return publisher_->flush(timeout);
}

PublishStatus Publisher::status() const {
  return publisher_->status();
}

}  // namespace vidette
