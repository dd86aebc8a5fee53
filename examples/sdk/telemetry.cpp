// Watches cameras, and prints each one's health every second.

#include <future>
#include <iostream>
#include <vidette/pipeline.hpp>

int main(int count, char** arguments) try {
  if (count < 3) {
    std::cerr << "usage: telemetry MODEL CAMERA...\n";
    return 2;
  }
  vidette::Pipeline pipeline({.stages = {{.model = arguments[1]}}, .keepOpen = true});
  for (int i = 2; i < count; ++i) pipeline.add({.location = arguments[i]});
  pipeline.onNotice([](const vidette::Notice& notice) { std::cerr << notice.text << "\n"; });

  auto running = std::async(std::launch::async, [&] { return pipeline.run(); });
  while (running.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    for (const vidette::SourceStatus& source : pipeline.sources()) {
      std::cout << source.id << ": " << (source.online ? "online" : source.reason) << ", "
                << source.framesPerSecond << " fps\n"
                << source.telemetry << "\n"
                << std::flush;
    }
  }
  running.get();
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
