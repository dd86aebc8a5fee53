#pragma once

#include "nvr/basics.hpp"

// Lines, zones, rules, ignored areas and the ground, as the API and the file of changes have them.
// They do not go through the job file's reader, which would expand ${VARIABLE}.

namespace vidette::nvr {

/// False if the key is none of a site's. Throws UsageError for a value of the wrong form.
bool applyToSite(const std::string& key, const Json& value, Site& site);
/// Without secrets.
Json jsonOfSite(const Site& site);
/// Text that changes with the site.
std::string revisionOf(const Site& site);

}  // namespace vidette::nvr
