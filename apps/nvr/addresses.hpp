#pragma once

#include "nvr/basics.hpp"
#include "vidette/nvr_job.hpp"

// Cameras' and destinations' addresses: what the API takes, and what it shows of them. The page
// never learns their secrets, and cannot name a file or a variable through them.

namespace vidette::nvr {

/// A path, a playlist or a GStreamer fragment could read any file, so it must be RTSP or RTMP.
std::string streamIn(const std::string& key, const Json& value);
bool hasLogin(const std::string& address);
/// Gives an address that has no login that of the earlier one. By default only on the same host.
std::string withLoginOf(const std::string& earlier, std::string address, std::optional<bool> keep);

/// Its `name`, without secrets, and a `key` that stands for it while this process runs.
Json jsonOfDestination(const std::string& url);
/// The URL of a new destination, or of the one among `known` whose key is given.
std::string destinationIn(const Json& value, const std::vector<std::string>& known);
/// Those of a job's outputs and rules, and of its cameras', each once.
std::vector<std::string> destinationsOf(const Job& job, const std::vector<NvrCamera>& cameras);

}  // namespace vidette::nvr
