#pragma once

#include <filesystem>
#include <string>

#include "vidette/error.hpp"

namespace vidette {

/// A file that could not be fetched, as opposed to one that is not usable.
class DownloadError : public Error {
 public:
  using Error::Error;
};

struct RemoteFile {
  std::string url{};
  std::string sha256{};    ///< Empty where the server states none.
  std::string token{};     ///< Sent to the URL's own host only.
  std::string ifDenied{};  ///< Advice for an answer of 401 or 403.
};

/// Downloads a file and checks it. `target` appears only whole and right. A busy server is
/// asked three more times.
void download(const RemoteFile& remote, const std::filesystem::path& target);

}  // namespace vidette
