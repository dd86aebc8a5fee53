#pragma once

#include "job/job_reader.hpp"
#include "vidette/nvr_job.hpp"

// The configuration of the AMD framework's NVR.

namespace vidette {

bool isAmdNvrFile(const YamlValue& root);
void readAmdNvr(const JobReader& reader, const YamlValue& root, NvrJob& nvr);

}  // namespace vidette
