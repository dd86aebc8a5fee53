#pragma once

#include <string>
#include <vector>

namespace vidette {

/// Where a process waits for others, such as "tcp 8554" and "udp 8000".
std::vector<std::string> openPortsOf(int process);

}  // namespace vidette
