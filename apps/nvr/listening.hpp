#pragma once

#include "nvr/http.hpp"
#include "vidette/nvr_job.hpp"

// Where the page is served, and to whom. What cannot be right is a UsageError.

namespace vidette::nvr {

bool isLoopback(const std::string& host);
/// For a job that does listen.
WebServer::Options listeningOf(const NvrJob& job);
std::string urlOf(const WebServer::Options& options, int port);
/// None means that no login is needed, which only loopback may have.
std::vector<NvrUser> usersOf(const NvrJob& job);

}  // namespace vidette::nvr
