#include "recording/segment_facts.hpp"

#include <chrono>
#include <format>

#include "util/digest.hpp"
#include "util/url.hpp"

namespace vidette {

std::string SegmentFacts::name() const {
  std::string folder = slugOf(camera);
  if (folder != camera || folder.starts_with("catalog."))
    folder += "-" + sha256Of(camera).substr(0, 8);
  using namespace std::chrono;
  const sys_time<milliseconds> time(round<milliseconds>(nanoseconds(span.startNs)));
  return std::format("{}/{:%F/%H-%M-%S}Z.mkv", folder, time);
}

}  // namespace vidette
