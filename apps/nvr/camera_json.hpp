#pragma once

#include "nvr/basics.hpp"
#include "vidette/nvr_job.hpp"

// A camera's settings as the API and the file of changes have them.

namespace vidette::nvr {

/// Refuses what is no object, or is nested deeply. `what` names the text in messages.
Json parseObject(const std::string& text, const std::string& what);

/// Sets what the patch has. Throws UsageError for a member that is unknown or of the wrong type.
void applyPatch(const Json& patch, NvrCamera& camera);

const char* nameOf(NvrCamera::Analysis analysis);
Json jsonOf(const std::vector<Zone>& zones);

}  // namespace vidette::nvr
