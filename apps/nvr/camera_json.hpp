#pragma once

#include "nvr/basics.hpp"
#include "vidette/nvr_job.hpp"

// A camera's settings as the API and the file of changes have them.

namespace vidette::nvr {

/// Sets what the patch has. Throws UsageError for a member that is unknown or of the wrong type.
void applyPatch(const Json& patch, NvrCamera& camera);

/// Makes a request's body a patch for the camera as it is now: it checks the revision, and fills in
/// the logins and the `destinations` that the body only refers to.
Json patchFrom(Json body, const NvrCamera& camera, const std::vector<std::string>& destinations);

const char* nameOf(NvrCamera::Analysis analysis);
/// All but the addresses.
Json settingsOf(const NvrCamera& camera);

}  // namespace vidette::nvr
