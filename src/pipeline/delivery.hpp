#pragma once

#include <atomic>
#include <mutex>

#include "core/telemetry.hpp"
#include "outputs/brokers/broker_publisher.hpp"
#include "outputs/shared_tables.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

/// Takes a job's results to all that its inputs share: tables, brokers and the callbacks.
class Delivery {
 public:
  /// A failure of any of those sets `stopping`.
  Delivery(const std::vector<Input>& inputs, std::atomic<bool>& stopping)
      : stopping_(stopping), tables_(inputs) {}

  /// Call it before an input's first result. Throws if its brokers cannot be set up.
  void prepare(const Input& input);
  void deliver(const Input& input, const Result& result, const FrameTrace& trace);
  void tell(const Notice& notice);
  Notify noteTaker() {
    return [this](const std::string& text) { tell({Notice::Kind::Note, text}); };
  }

  /// Runs user code and shared outputs one at a time. Their failure is the whole job's.
  void exclusively(const std::function<void(SharedTables&)>& body);

  /// Gives the brokers a last moment, and throws the job's failure if there was one.
  void finish();
  std::vector<PublishStatus> brokers() const;
  const StepClock& clock() const { return clock_; }

  std::function<void(const Result&)> onResult;
  std::function<void(const Notice&)> onNotice;

 private:
  using CourierKey = std::tuple<std::string, bool, bool, std::string>;

  BrokerPublisher& courierFor(const std::string& url, const Outputs& outputs);

  std::atomic<bool>& stopping_;
  StepClock clock_;

  std::mutex mutex_;  ///< Guards the next three, and is held while a callback runs.
  SharedTables tables_;
  std::exception_ptr failure_;
  bool readerGone_ = false;

  mutable std::mutex couriersMutex_;
  std::map<CourierKey, BrokerPublisher> publishers_;
};

}  // namespace vidette
