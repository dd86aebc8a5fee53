#pragma once

#include "nvr/basics.hpp"
#include "vidette/nvr_job.hpp"

namespace vidette::nvr {

/// Who has signed in on the page. A file keeps that through restarts. It holds only digests of a
/// token together with a password, so it gives away neither, and a new password ends the sessions.
/// Use it from one thread at a time.
class Sessions {
 public:
  static constexpr std::chrono::days kLifetime{30};

  Sessions(std::string path, Tell tell);

  /// Returns its token.
  std::string open(const NvrUser& user);
  bool has(const std::string& token, const NvrUser& user) const;
  void close(const std::string& token, const NvrUser& user);

 private:
  void save();

  std::string path_;
  Tell tell_;
  Json sessions_ = Json::object();  ///< By digest, the oldest first: its user, and when it ends.
};

}  // namespace vidette::nvr
