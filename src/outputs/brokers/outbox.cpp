#include "outputs/brokers/outbox.hpp"

#include <algorithm>

namespace vidette {

Outbox::Outbox(const PublishOptions& options, const std::string& destination) : options_(options) {
  if (options.spool.empty()) return;
  spool_.emplace(options.spool, destination);
  lastTicket_ = spool_->lastTicket();
  sent_ = spool_->count();
}

void Outbox::add(Message message) {
  ++sent_;
  message.ticket = ++lastTicket_;
  if (message.hasEvents && addToSpool(message)) return;
  heldBytes_ += message.record.size();
  held_.emplace(lastTicket_, std::move(message));
  while (held_.size() > options_.recordLimit || heldBytes_ > options_.byteLimit) {
    // One that is under way may yet arrive, so it cannot be called dropped.
    const auto oldest = held_.upper_bound(lastTaken_);
    const auto plain = std::find_if(oldest, held_.end(),
                                    [](const auto& entry) { return !entry.second.hasEvents; });
    release(plain != held_.end() ? plain : oldest);
  }
}

bool Outbox::addToSpool(const Message& message) {
  if (!spool_) return false;
  try {
    while (spool_->bytes() + message.record.size() > options_.spoolLimit) {
      const std::optional<Message> oldest = spool_->firstAfter(lastTaken_);
      if (!oldest) return false;
      spool_->remove(oldest->ticket);
    }
    spool_->add(message);
    return true;
  } catch (const Error& error) {
    problem_ = error.what();
    return false;
  }
}

void Outbox::dropAtOnce() {
  ++sent_;
}

void Outbox::release(Held::iterator message) {
  heldBytes_ -= message->second.record.size();
  held_.erase(message);
}

std::optional<Message> Outbox::takeNext() {
  // Enough to hide a round trip. The rest of the budget stays free to drop from.
  constexpr std::size_t kMaxUnderWay = 64;
  const std::size_t window = std::clamp<std::size_t>(options_.recordLimit / 4, 1, kMaxUnderWay);
  if (underWay_.size() >= window) return std::nullopt;
  std::optional<Message> next;
  if (spool_ && spool_->count() > 0) next = spool_->firstAfter(lastTaken_);
  const auto held = held_.upper_bound(lastTaken_);
  if (held != held_.end() && (!next || held->first < next->ticket)) next = held->second;
  if (next) underWay_.emplace(lastTaken_ = next->ticket, next->trace);
  return next;
}

void Outbox::settle(std::uint64_t ticket, bool delivered) {
  const auto trace = underWay_.find(ticket);
  if (trace == underWay_.end()) return;
  if (const auto held = held_.find(ticket); held != held_.end()) {
    release(held);
  } else if (spool_) {
    spool_->remove(ticket);
  }
  if (delivered) trace->second.pass(StreamTelemetry::Point::Delivery);
  underWay_.erase(trace);
  delivered_ += delivered ? 1 : 0;
}

void Outbox::rewind() {
  underWay_.clear();
  lastTaken_ = 0;
}

void Outbox::abandon() {
  rewind();
  held_.clear();
  heldBytes_ = 0;
}

void Outbox::report(PublishStatus& status) const {
  status.delivered = delivered_;
  status.waiting = waiting();
  // The rest was dropped, or was lost with a damaged spool.
  status.sent = std::max(sent_, status.delivered + status.waiting);
  status.dropped = status.sent - status.delivered - status.waiting;
}

}  // namespace vidette
