#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "core/stream_telemetry.hpp"
#include "gst/support/element.hpp"

namespace vidette {

/// Where a live source's frames enter the pipeline: one unbroken stream, whatever becomes of the
/// connections behind it. If downstream is slow, old buffers make way for new ones.
class Outlet final : public Element {
 public:
  struct Item {
    EventRef event{};
    BufferRef buffer{};
    CapsRef caps{};  ///< The buffer's.
    bool precious = false;
    std::shared_ptr<StreamTelemetry> telemetry{};  ///< Hears if it is dropped.
  };

  static Outlet& addTo(GstElement* bin);

  void construct() override;
  bool takeSentEvent(EventRef event) override;

  /// Nothing unless the pipeline is playing.
  std::optional<std::int64_t> runningNs() const;
  /// From now on it drops nothing, makes put() wait, and tells downstream that it is not live.
  void becomeLossless(std::optional<std::int64_t> durationNs);
  void put(Item item, const std::stop_token& stop = {});
  CapsRef acceptedCaps() const;

 private:
  void activate(bool active);
  bool answer(GstQuery* query);
  void dropStale();
  void pushNext();
  void pushBuffer(Item item);

  GstPad* pad_ = nullptr;
  const std::int64_t createdNs_ = g_get_monotonic_time() * 1000;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Item> items_;
  bool open_ = true;
  bool lossless_ = false;
  std::optional<std::int64_t> durationNs_;

  // The task's own.
  bool begun_ = false;
  CapsRef caps_;
  bool takesPadding_ = false;  ///< What follows reads GstVideoMeta.
  EventRef earlyTags_;
};

}  // namespace vidette
