#pragma once

#include <string>

#include "gst/support/handles.hpp"
#include "util/url.hpp"

// Why a connection failed, in a user's words.

namespace vidette {

inline constexpr const char* kPollAdvice =
    "To read a snapshot URL as a camera, set poll to an interval such as 1s";
inline constexpr const char* kNotVideo =
    "what it sends is not video in a known format: check the URL";

/// An RTSP or HTTP server's answer, as far as it is known.
struct ServerReply {
  unsigned status = 0;       ///< 0 if there was none.
  std::string phrase{};      ///< What follows the status.
  std::string challenges{};  ///< Its WWW-Authenticate headers, one a line.

  /// The one that an error message is about.
  static ServerReply in(GstMessage* error);

  bool refusesLogin() const;
};

/// Throws what a status means: LoginRefused if the URL has a login and that is the matter.
[[noreturn]] void failFor(const ServerReply& answer, const Url& url);

/// For an error message that is not about a status.
std::string reasonIn(GstMessage* error, const Url& url);
std::string cannotConnectTo(const Url& url);

bool isErrorOf(GstMessage* error, GQuark domain);

}  // namespace vidette
