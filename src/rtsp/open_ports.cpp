#include "rtsp/open_ports.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "util/fail.hpp"

namespace vidette {

std::vector<std::string> openPortsOf(int process) {
  namespace fs = std::filesystem;
  const fs::path folder = concat("/proc/", process);
  std::set<std::string> held;
  std::error_code gone;
  for (fs::directory_iterator entry(folder / "fd", gone); entry != fs::end(entry);
       entry.increment(gone))
    held.insert(fs::read_symlink(entry->path(), gone));

  std::set<std::string> ports;
  for (const std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
    // The kernel's codes for a TCP socket that listens, and for a UDP socket without a peer.
    const char* waiting = table.starts_with("tcp") ? "0A" : "07";
    std::ifstream file(folder / "net" / table);
    for (std::string line; std::getline(file, line);) {
      std::array<std::string, 10> cells;
      std::istringstream row(line);
      for (std::string& cell : cells) row >> cell;
      const std::string& address = cells[1];
      if (cells[3] == waiting && held.contains("socket:[" + cells[9] + "]"))
        ports.insert(concat(table.substr(0, 3), " ",
                            std::stoi(address.substr(address.rfind(':') + 1), nullptr, 16)));
    }
  }
  return {ports.begin(), ports.end()};
}

}  // namespace vidette
