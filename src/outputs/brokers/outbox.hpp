#pragma once

#include <map>
#include <utility>

#include "outputs/brokers/spool.hpp"
#include "vidette/publisher.hpp"

namespace vidette {

/// The records that a broker has not acknowledged, within their budgets, and the count of what
/// became of the rest. Use it from one thread at a time.
class Outbox {
 public:
  /// `destination` tells its spool from others in the same folder.
  Outbox(const PublishOptions& options, const std::string& destination);

  /// Makes room by dropping the oldest plain records, and then the oldest with events.
  void add(Message message);
  void dropAtOnce();

  /// The oldest that is not under way, unless too many are. It is under way from then on.
  std::optional<Message> takeNext();
  void settle(std::uint64_t ticket, bool delivered);
  /// The connection is gone, so what was under way must be sent again.
  void rewind();
  /// Gives up on what is in memory.
  void abandon();

  std::size_t underWay() const { return underWay_.size(); }
  bool hasNext() const { return waiting() > underWay(); }
  std::uint64_t waiting() const { return held_.size() + (spool_ ? spool_->count() : 0); }
  /// Sets the members that count records.
  void report(PublishStatus& status) const;
  /// What has gone wrong with the spool since the last call.
  std::string takeProblem() { return std::exchange(problem_, ""); }
  /// What has been done about a damaged spool since the last call.
  std::string takeNote() { return spool_ ? spool_->takeNote() : ""; }

 private:
  using Held = std::map<std::uint64_t, Message>;

  bool addToSpool(const Message& message);
  void release(Held::iterator message);

  PublishOptions options_;
  std::optional<Spool> spool_;
  Held held_;
  std::uint64_t heldBytes_ = 0;
  std::map<std::uint64_t, FrameTrace> underWay_;
  std::uint64_t lastTicket_ = 0;
  std::uint64_t lastTaken_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t delivered_ = 0;
  std::string problem_;
};

}  // namespace vidette
