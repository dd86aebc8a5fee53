#include "nvr/camera_watch.hpp"

#include <array>
#include <map>
#include <set>
#include <utility>

namespace vidette::nvr {
namespace {

/// What has been told of one stream.
struct Told {
  std::set<std::string> reasons;
  std::string soundProblem;
};

void tellOutage(const std::string& name, const CameraStatus& status, Told& told, const Tell& tell) {
  constexpr std::size_t kMaxReasons = 8;
  const std::string& reason = status.reason;
  // A source that fails after each frame has not come back.
  if (status.online && status.framesPerSecond > 0 && !std::exchange(told.reasons, {}).empty())
    tell({Notice::Kind::Note, name + " is online"});
  if (!status.online && reason != "connecting" && told.reasons.size() < kMaxReasons &&
      told.reasons.insert(reason).second)
    tell({Notice::Kind::Note,
          name + " is offline: " + reason + (reason.ends_with('.') ? "" : ". Trying again.")});
}

}  // namespace

bool tellsOfOutage(const Notice& notice) {
  return notice.kind == Notice::Kind::Note &&
         (notice.text.ends_with(" is online") ||
          notice.text.find(" is offline: ") != std::string::npos);
}

void watchCameras(const std::stop_token& stop, const Cameras& cameras, const Tell& tell) {
  std::map<std::string, std::array<Told, 2>> known;
  while (rest(stop, std::chrono::milliseconds(500))) {
    auto earlier = std::exchange(known, {});
    for (const Channel& channel : cameras.current().channels) {
      const std::string& id = channel.id();
      auto& [main, substream] = known[id] = std::move(earlier[id]);
      const CameraStatus status = channel.main->status();
      const bool split = channel.analysed != channel.main;
      tellOutage(split ? id + "'s main stream" : id, status, main, tell);
      if (split) tellOutage(id + "'s substream", channel.analysed->status(), substream, tell);
      if (!status.soundProblem.empty() &&
          std::exchange(main.soundProblem, status.soundProblem) != status.soundProblem)
        tell({Notice::Kind::Note, id + " is read without sound: " + status.soundProblem});
    }
  }
}

}  // namespace vidette::nvr
