#pragma once

#include "gst/live/reasons.hpp"
#include "gst/live/tls_trust.hpp"
#include "util/url.hpp"

namespace vidette {

/// Sets up the elements that read a web camera, and follows what the camera answers.
class HttpClient {
 public:
  HttpClient(const Url& url, TlsTrust& trust) : url_(url), trust_(trust) {}

  /// Gives a source element the login and the trust, and no retries of its own.
  void setUp(GstElement* reader);
  /// Takes each element message of the reader's pipeline.
  void notice(GstMessage* message);
  /// Throws for an error message that it can say more about than its text does.
  void explain(GstMessage* error) const;
  /// Throws what to say of an answer that held neither pictures nor sound.
  [[noreturn]] void failForContent() const;

  /// Whether the latest answer is a stream of parts, as MJPEG is.
  bool isMultipart() const { return multipart_; }

 private:
  const Url& url_;
  TlsTrust& trust_;
  bool answered_ = false;
  bool multipart_ = false;
  bool page_ = false;
  std::string challenges_;
};

/// GStreamer's multipart demuxer needs a boundary and a content type before the first JPEG. A
/// stream that lacks them is passed on from that JPEG's start, for the JPEG parser to split.
void mendMultipartStart(GstElement* reader);

}  // namespace vidette
