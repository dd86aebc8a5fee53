// Prints the tracker's milliseconds a frame on a detection file, and on ten copies side by side.

#include <chrono>
#include <iostream>

#include "analytics/mot_detections.hpp"
#include "analytics/tracker.hpp"

namespace {

using namespace vidette;

double millisecondsFor(const char* path, int copies) {
  Tracker tracker;
  std::chrono::duration<double, std::milli> spent{};
  const auto frames = readMotDetections(path);
  for (const auto& [frame, detections] : frames) {
    Scene scene{.ptsNs = frame * kSecondNs / 30};
    for (int copy = 0; copy < copies; ++copy) {
      for (Object object : detections) {
        object.box.x += 4096 * static_cast<float>(copy);
        (object.confidence < 0.25F ? scene.candidates : scene.objects).push_back(object);
      }
    }
    const auto start = std::chrono::steady_clock::now();
    tracker.update(scene, true);
    spent += std::chrono::steady_clock::now() - start;
  }
  return spent.count() / static_cast<double>(frames.size());
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  const double one = millisecondsFor(arguments[1], 1);
  std::cout << "tracking, microseconds a frame=" << 1000 * one
            << "\ntracking ten times the objects, times as long="
            << millisecondsFor(arguments[1], 10) / one << "\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
