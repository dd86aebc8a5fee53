#include "gst/live/http_client.hpp"

#include "gst/support/barrier.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// In lower case, with each of its values on a line.
std::string responseHeader(const GstStructure* exchange, std::string_view name) {
  const GValue* field = gst_structure_get_value(exchange, "response-headers");
  if (field == nullptr) return "";
  const GstStructure* headers = gst_value_get_structure(field);
  std::string lines;
  for (int i = 0; i < gst_structure_n_fields(headers); ++i) {
    const char* key = gst_structure_nth_field_name(headers, i);
    if (lowercase(key) != name) continue;
    const GValue* value = gst_structure_get_value(headers, key);
    const bool many = GST_VALUE_HOLDS_ARRAY(value);
    for (guint k = 0; k < (many ? gst_value_array_get_size(value) : 1); ++k)
      lines +=
          orEmpty(g_value_get_string(many ? gst_value_array_get_value(value, k) : value)) + "\n";
  }
  return lowercase(lines);
}

bool announcesParts(const GstStructure* exchange) {
  return responseHeader(exchange, "content-type").starts_with("multipart/");
}

bool carriesParts(GstPad* pad) {
  for (guint i = 0;; ++i) {
    const EventRef event(gst_pad_get_sticky_event(pad, GST_EVENT_CUSTOM_DOWNSTREAM_STICKY, i));
    if (!event) return false;
    if (gst_event_has_name(event.get(), "http-headers"))
      return announcesParts(gst_event_get_structure(event.get()));
  }
}

}  // namespace

void HttpClient::setUp(GstElement* reader) {
  if (hasProperty(reader, "retries")) g_object_set(reader, "retries", 0, nullptr);
  if (hasProperty(reader, "user-pw") && !url_.user.empty())
    g_object_set(reader, "user-id", url_.user.c_str(), "user-pw", url_.password.c_str(), nullptr);
  if (g_signal_lookup("accept-certificate", G_OBJECT_TYPE(reader)) == 0) return;
  g_object_set(reader, "timeout", 0, nullptr);  // The receiver decides how long to wait.
  const auto onCertificate = +[](GstElement* element, GTlsCertificate* certificate,
                                 GTlsCertificateFlags faults, TlsTrust* trust) -> gboolean {
    return guarded(element, false, [&] { return trust->accepts(certificate, faults); });
  };
  g_signal_connect(reader, "accept-certificate", G_CALLBACK(onCertificate), &trust_);
}

void HttpClient::notice(GstMessage* message) {
  if (!gst_message_has_name(message, "http-headers")) return;
  const GstStructure* exchange = gst_message_get_structure(message);
  challenges_ = responseHeader(exchange, "www-authenticate");
  multipart_ = announcesParts(exchange);
  page_ = responseHeader(exchange, "content-type").starts_with("text/html");
  // The message is posted even if the connection failed.
  unsigned status = 0;
  answered_ = gst_structure_get_uint(exchange, "http-status-code", &status) && status >= 100;
}

void HttpClient::explain(GstMessage* error) const {
  ServerReply answer = ServerReply::in(error);
  answer.challenges = challenges_;
  if (answer.status != 0) failFor(answer, url_);
  if (!answered_ && GST_OBJECT_FLAG_IS_SET(GST_MESSAGE_SRC(error), GST_ELEMENT_FLAG_SOURCE))
    fail(cannotConnectTo(url_));
}

void HttpClient::failForContent() const {
  fail(page_ ? "the URL gives a web page, not video: use the address of the stream itself"
             : kNotVideo);
}

void mendMultipartStart(GstElement* reader) {
  constexpr std::size_t kLongestHeaders = 4096;
  const PadRef owned = padOf(reader, "src");
  addProbe(reader, owned.get(), GST_PAD_PROBE_TYPE_BUFFER,
           [pad = owned.get(), start = std::string()](GstPadProbeInfo* info) mutable {
             if (!carriesParts(pad)) return GST_PAD_PROBE_REMOVE;
             start += bytesIn(gst_pad_probe_info_get_buffer(info));
             const std::size_t picture = start.find("\xFF\xD8\xFF");
             const std::string headers =
                 lowercase(trim(std::string_view(start).substr(0, picture)));
             const bool regular =
                 headers.starts_with("--") && headers.find("\ncontent-type:") != std::string::npos;
             if (!regular && picture != std::string::npos) {
               start.erase(0, picture);
             } else if (!regular && start.size() < kLongestHeaders) {
               return GST_PAD_PROBE_DROP;
             }
             gst_buffer_unref(gst_pad_probe_info_get_buffer(info));
             info->data = gst_buffer_new_memdup(start.data(), start.size());
             return GST_PAD_PROBE_REMOVE;
           });
}

}  // namespace vidette
