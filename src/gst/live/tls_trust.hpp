#pragma once

#include <gio/gio.h>

#include <mutex>

#include "gst/support/handles.hpp"
#include "job/live_settings.hpp"
#include "util/url.hpp"

namespace vidette {

/// Decides on a certificate that the system does not trust, by the user's CA file or fingerprint.
class TlsTrust {
 public:
  /// Throws UsageError for a CA file or a fingerprint that cannot be read.
  TlsTrust(const Url& url, const LiveSettings& settings);

  /// `faults` are those that the system found. Any thread may call it.
  bool accepts(GTlsCertificate* certificate, GTlsCertificateFlags faults);
  /// Why a certificate was refused, and how to trust it. Empty if none was.
  std::string refusal() const;

 private:
  std::string host_;
  std::string fingerprint_;
  std::vector<std::string> listed_;  ///< The fingerprints of the CA file's certificates.
  Owned<GTlsDatabase, g_object_unref> authorities_;

  mutable std::mutex mutex_;
  std::string refusal_;
};

}  // namespace vidette
