#pragma once

#include "vidette/pipeline.hpp"

namespace vidette::cli {

void printSummary(const Summary& summary, const Job& job);
void printProfile(const Summary& summary);

}  // namespace vidette::cli
