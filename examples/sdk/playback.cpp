// Plays a camera's last ten seconds from a folder of recordings, which an NVR may be writing to.
// It writes them as clip.mp4, and their last frame as last.jpg.

#include <fstream>
#include <iostream>
#include <vidette/recording.hpp>

int main(int count, char** arguments) try {
  if (count != 3) {
    std::cerr << "usage: playback RECORDINGS CAMERA\n";
    return 2;
  }
  const vidette::Catalog catalog{std::string(arguments[1])};
  const std::string camera = arguments[2];
  const std::vector<vidette::Segment> segments = catalog.segments(camera);
  if (segments.empty()) throw vidette::Error("nothing was recorded of " + camera);
  const std::int64_t endNs = segments.back().span.endNs;
  const vidette::TimeSpan span{endNs - 10'000'000'000, endNs};

  vidette::Player player(catalog, camera, span);
  vidette::Image last;
  int frames = 0;
  for (; std::optional<vidette::PlayedFrame> frame = player.next(); ++frames)
    last = std::move(frame->image);
  std::ofstream("last.jpg", std::ios::binary) << vidette::toJpeg(last.picture());
  vidette::exportClip(catalog, camera, span, "clip.mp4");

  std::cout << frames << " frames, " << vidette::keyframesOf(catalog, camera, span).size()
            << " keyframes, " << catalog.records(camera, span).size() << " records, "
            << catalog.events({.camera = camera, .span = span}).size() << " events\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
