#include "gst/live/snapshot_poller.hpp"

#include <gst/base/gsttypefindhelper.h>

#include "gst/live/http_client.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/retry.hpp"
#include "util/threads.hpp"

namespace vidette {

SnapshotPoller::SnapshotPoller(GstElement* pipeline, const Attempt& attempt, TlsTrust& trust)
    : attempt_(attempt),
      trust_(trust),
      source_(addElement(pipeline, "appsrc",
                         {{"is-live", "true"},
                          {"format", "time"},
                          {"do-timestamp", "true"},
                          {"max-bytes", "0"},
                          {"max-buffers", "4"},
                          {"leaky-type", "downstream"}})) {}

void SnapshotPoller::start() {
  thread_ = startThread([this](const std::stop_token& stop) {
    prepareNetworkThread("vdt-poll");
    try {
      work(stop);
    } catch (...) {
      failure_ = std::current_exception();
      postCurrentException(source_);
    }
  });
}

void SnapshotPoller::explain(GstMessage* error) const {
  if (GST_MESSAGE_SRC(error) == GST_OBJECT(source_) && isErrorOf(error, GST_STREAM_ERROR) &&
      failure_)
    std::rethrow_exception(failure_);
}

void SnapshotPoller::work(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const std::chrono::milliseconds period(attempt_.settings.pollMs);
  for (Clock::time_point due = Clock::now(); sleepUntil(stop, due);
       due = std::max(due + period, Clock::now())) {
    const std::string picture = fetch(stop);
    if (!stop.stop_requested()) push(picture);
  }
}

std::string SnapshotPoller::fetch(const std::stop_token& stop) {
  constexpr std::size_t kMaxBytes = 64 << 20;
  const Url& url = attempt_.location.url;
  HttpClient client(url, trust_);
  std::string picture;
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  const StopAtEnd stopping(pipeline.get());
  GstElement* reader =
      addElement(pipeline.get(), "souphttpsrc", {{"location", url.withoutLogin()}});
  client.setUp(reader);
  link({reader, addUnsyncedSink(pipeline.get())});
  onBuffers(reader, padOf(reader, "src").get(), [&](GstBuffer* part) {
    if (picture.size() > kMaxBytes) fail("the URL gives more than 64 MiB, which is not a snapshot");
    picture += bytesIn(part);
  });
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  while (!stop.stop_requested()) {
    const MessageRef message(gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline.get()), 50 * GST_MSECOND));
    if (!message) continue;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return picture;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      client.explain(message.get());
      fail(reasonIn(message.get(), url));
    }
    client.notice(message.get());
    if (client.isMultipart()) fail("the URL gives a stream, not one picture: leave out poll");
  }
  return "";
}

void SnapshotPoller::push(const std::string& picture) {
  const BufferRef buffer(gst_buffer_new_memdup(picture.data(), picture.size()));
  const CapsRef found(
      picture.empty() ? nullptr : gst_type_find_helper_for_buffer(nullptr, buffer.get(), nullptr));
  const std::string kind = found ? nameOf(found.get()) : "nothing known";
  if (!kind.starts_with("image/")) fail("the URL gives ", kind, ", not a picture");
  const CapsRef caps(gst_caps_new_empty_simple(kind.c_str()));
  const SampleRef sample(gst_sample_new(buffer.get(), caps.get(), nullptr, nullptr));
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(source_, "push-sample", sample.get(), &flow);
}

}  // namespace vidette
