#pragma once

#include "outputs/sink.hpp"

namespace vidette {

/// All the sinks of one input. One that fails is reported, and the others go on. Any thread may
/// use it.
class InputSinks {
 public:
  InputSinks(const Input& input, std::shared_ptr<const OutputLease> lease, const OutputHost& host,
             KnownClasses classes, ClipCutter* clips = nullptr);

  void write(const SinkItem& item);
  void gap(const Scene& news);
  /// `lease` has the same outputs, but for the destinations of rules.
  void changeSite(const Site& site, std::shared_ptr<const OutputLease> lease);
  /// `cutShort` says why the input did not reach its end, if it did not.
  void close(const std::string& cutShort);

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
  void open(bool onlyOfSite);
  void report(const std::string& problem);

  mutable std::mutex mutex_;
  SinkContext context_;
  std::vector<std::unique_ptr<Sink>> sinks_;  ///< For each kind. Null if it is not there.
  std::string failure_;
  std::int64_t reportedNs_ = 0;
  bool complete_ = true;
  std::atomic<bool> exhausted_ = false;
};

}  // namespace vidette
