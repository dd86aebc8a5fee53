#include "util/processor.hpp"

#include <glib.h>
#include <hwy/targets.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace vidette {

int usableCores() {
  cpu_set_t set;
  int cores = sched_getaffinity(0, sizeof set, &set) == 0
                  ? CPU_COUNT(&set)
                  : static_cast<int>(g_get_num_processors());
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(cores, 1);
}

std::string instructionSets() {
  std::string names;
  for (std::int64_t rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
    names += std::string(names.empty() ? "" : " ") + hwy::TargetName(rest & -rest);
  }
  return names;
}

}  // namespace vidette
