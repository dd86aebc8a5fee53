#pragma once

#include "outputs/sink.hpp"

namespace vidette {

/// All the sinks of one input. One that fails is reported, and the others go on. Any thread may
/// use it.
class InputSinks {
 public:
  InputSinks(const Input& input, const OutputLease& lease, const OutputHost& host,
             std::vector<std::string> labels);

  void write(const SinkItem& item);
  void gap(const Scene& news);
  void close();

  /// A part of the frame that was written last, with what the job hides hidden.
  Image crop(const Box& box, const MapFrame& frame) const {
    return context_.pictures.cut(box, frame);
  }

  /// The first failure, if there was one.
  std::string failure() const;
  /// Whether every result has reached every sink.
  bool complete() const;
  /// Whether it had sinks, and all of them have failed for good.
  bool exhausted() const { return exhausted_; }
  bool hidNothing() const { return context_.pictures.foundNothing(); }
  std::uint64_t checksum() const { return context_.checksum; }

 private:
  /// False if the sink is to be given up.
  bool attempt(const std::function<void()>& body);
  void forEach(const std::function<void(Sink&)>& body);
  void report(const std::string& problem);

  mutable std::mutex mutex_;
  SinkContext context_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  std::string failure_;
  std::int64_t reportedNs_ = 0;
  bool complete_ = true;
  std::atomic<bool> exhausted_ = false;
};

}  // namespace vidette
