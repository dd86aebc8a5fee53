#pragma once

#include <cstddef>
#include <string>

// GLib ends the process when it gets no file descriptor, so room is made ahead. The soft limit,
// which is usually 1,024, is raised only when it comes near.

namespace vidette {

/// Throws unless that many more can be opened now.
void requireDescriptors(std::size_t count);

/// Counts, for as long as it lives, descriptors that will be opened some time later.
class DescriptorClaim {
 public:
  /// Throws UsageError if the hard limit has no room. `what` names their user, like "64 cameras".
  DescriptorClaim(std::size_t count, const std::string& what);
  ~DescriptorClaim();
  DescriptorClaim(const DescriptorClaim&) = delete;
  DescriptorClaim& operator=(const DescriptorClaim&) = delete;

 private:
  std::size_t count_;
};

}  // namespace vidette
