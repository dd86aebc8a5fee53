#include "nvr/live_stream.hpp"

#include <algorithm>
#include <thread>

namespace vidette::nvr {
namespace {

std::string messageOf(const Json& header, std::string_view payload) {
  const std::string text = textOf(header);
  std::string message;
  for (const std::size_t length : {text.size(), payload.size()}) {
    for (const int shift : {24, 16, 8, 0}) message += static_cast<char>(length >> shift);
  }
  return message.append(text).append(payload);
}

}  // namespace

void RecordFan::put(const Scene& scene) {
  constexpr std::size_t kMaxWaitingBytes = 1 << 20;
  std::string message;
  const std::scoped_lock lock(mutex_);
  for (const std::weak_ptr<Viewer>& held : viewers_) {
    const std::shared_ptr<Viewer> viewer = held.lock();
    if (!viewer || viewer->messages.size() > kMaxWaitingBytes ||
        std::ranges::count(viewer->cameras, scene.source) == 0)
      continue;
    if (message.empty())
      message = messageOf({{"kind", "record"}, {"camera", scene.source}}, toJson(scene));
    viewer->messages += message;
  }
}

std::shared_ptr<RecordFan::Viewer> RecordFan::join(std::vector<std::string> cameras) {
  auto viewer = std::make_shared<Viewer>(std::move(cameras));
  const std::scoped_lock lock(mutex_);
  viewers_.remove_if([](const std::weak_ptr<Viewer>& held) { return held.expired(); });
  viewers_.push_back(viewer);
  return viewer;
}

std::string RecordFan::take(Viewer& viewer) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(viewer.messages, {});
}

LiveStream::LiveStream(const Cameras& cameras, RecordFan& records, Options options)
    : cameras_(cameras),
      records_(records),
      options_(std::move(options)),
      viewer_(records.join(options_.cameras)) {
  for (const std::string& id : options_.cameras) tiles_.push_back({id});
}

void LiveStream::followChanges() {
  for (Tile& tile : tiles_) {
    const Channel channel = cameras_.find(tile.id).value_or(Channel{});
    const std::shared_ptr<Camera>& camera = options_.large ? channel.main : channel.analysed;
    if (camera && camera == tile.camera.lock()) continue;
    tile.camera = camera;
    tile.view =
        camera ? std::make_unique<LiveView>(*camera, options_.codecs, options_.sound) : nullptr;
  }
}

std::string LiveStream::next() {
  std::string messages;
  if (Clock::now() - checked_ > std::chrono::seconds(1)) {
    checked_ = Clock::now();
    followChanges();
    // Only writing shows that a viewer has left.
    messages = messageOf({{"kind", "time"}, {"now_ms", nowMs()}}, "");
  } else {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  for (Tile& tile : tiles_) {
    try {
      for (const Fragment& fragment : tile.view ? tile.view->take() : std::vector<Fragment>{})
        messages += messageOf({{"kind", fragment.sound ? "sound" : "video"},
                               {"camera", tile.id},
                               {"header", fragment.header},
                               {"codec", fragment.codec},
                               {"origin_ms", fragment.originNs / kNsPerMs}},
                              fragment.bytes);
    } catch (const std::exception& error) {
      tile.view.reset();
      messages += messageOf({{"kind", "error"}, {"camera", tile.id}, {"error", error.what()}}, "");
    }
  }
  return messages + records_.take(*viewer_);
}

}  // namespace vidette::nvr
