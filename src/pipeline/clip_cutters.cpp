#include "pipeline/clip_cutters.hpp"

#include <fcntl.h>

#include <condition_variable>

#include "gst/live/camera_feed.hpp"
#include "media/clip_writer.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "util/open_file.hpp"
#include "util/partial_file.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

class FileCutter final : public ClipCutter {
 public:
  FileCutter(std::string path, int videoTrack)
      : request_{.path = std::move(path), .videoTrack = static_cast<unsigned>(videoTrack)} {}

  std::string cut(const std::string& stem, const Scene& scene, ClipLength length) override {
    try {
      const std::unique_ptr<MediaFile> file = requireMediaPart().open(request_);
      std::string path = stem + file->clipExtension();
      PartialFile partial(path);
      const std::int64_t nowNs = scene.ptsNs.value_or(0);
      file->copyClip(nowNs - nsOf(length.beforeSeconds), nowNs + nsOf(length.afterSeconds),
                     partial.path());
      partial.commit();
      return path;
    } catch (const std::runtime_error& error) {
      fail("cannot cut a clip from ", request_.path, ": ", error.what());
    }
  }

 private:
  MediaRequest request_;
};

class CameraCutter final : public ClipCutter {
 public:
  CameraCutter(const Camera& camera, const OutputHost& host)
      : host_(host),
        subscription_(feedOf(camera)->subscribe({std::bind_front(&CameraCutter::put, this)},
                                                Timeline::kJumpNs)),
        writer_(startThread(std::bind_front(&CameraCutter::work, this))) {}

  void keep(double seconds) override {
    const std::scoped_lock lock(mutex_);
    keptNs_ = nsOf(seconds);
  }

  std::string cut(const std::string& stem, const Scene& scene, ClipLength length) override {
    constexpr std::size_t kMostUnderWay = 256;
    const std::scoped_lock lock(mutex_);
    if (packets_.empty() || wanted_.size() == kMostUnderWay)
      fail("a clip of ", scene.source, " is left out: ",
           packets_.empty() ? "there is no video for it"
                            : "too many clips are being written at once");
    const std::int64_t nowNs = scene.utcNs.value_or(packets_.back().utcNs);
    const bool mp4 = fitsMp4(packets_.back().format->video.codec);
    wanted_.push_back({stem + (mp4 ? ".mp4" : ".mkv"), nowNs - nsOf(length.beforeSeconds),
                       nowNs + nsOf(length.afterSeconds),
                       steadyNowNs() + nsOf(length.afterSeconds + 3)});
    return wanted_.back().path;
  }

 private:
  struct Clip {
    std::string path;
    std::int64_t fromNs;
    std::int64_t toNs;
    std::int64_t deadlineNs;  ///< For a camera that has gone silent, by steadyNowNs().
  };

  using Packets = std::deque<MediaPacket>;

  /// The last keyframe at or before a time, or else the first packet.
  Packets::iterator startFor(std::int64_t timeNs) {
    auto start = packets_.begin();
    for (auto packet = start; packet != packets_.end() && !(packet->key && packet->utcNs > timeNs);
         ++packet) {
      if (packet->key) start = packet;
    }
    return start;
  }

  void put(const MediaPacket& packet) {
    constexpr std::size_t kMaxBytes = 256 << 20;
    constexpr std::int64_t kAnalysisLagNs = 10 * kSecondNs;
    const std::scoped_lock lock(mutex_);
    if (packets_.empty() && !packet.key) return;
    packets_.push_back(packet);
    bytes_ += packet.bytes->size();
    if (!packet.key && bytes_ <= kMaxBytes) return;
    std::int64_t neededNs = packet.utcNs - keptNs_ - kAnalysisLagNs;
    for (const Clip& clip : wanted_) neededNs = std::min(neededNs, clip.fromNs);
    for (auto count = startFor(neededNs) - packets_.begin();
         !packets_.empty() && (count-- > 0 || bytes_ > kMaxBytes || !packets_.front().key);) {
      bytes_ -= packets_.front().bytes->size();
      packets_.pop_front();
    }
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested() || !wanted_.empty()) {
      const auto due = std::ranges::find_if(wanted_, [&](const Clip& clip) {
        return stop.stop_requested() || steadyNowNs() > clip.deadlineNs ||
               (!packets_.empty() && packets_.back().utcNs > clip.toNs + kSecondNs / 2);
      });
      if (due == wanted_.end()) {
        std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(250),
                                               [] { return false; });
        continue;
      }
      const Clip clip = std::move(*due);
      wanted_.erase(due);
      const auto start = startFor(clip.fromNs);
      const auto isIn = [&](const MediaPacket& own) { return own.utcNs <= clip.toNs; };
      const std::vector<MediaPacket> packets(
          start, std::max(start, std::find_if(packets_.rbegin(), packets_.rend(), isIn).base()));
      lock.unlock();
      try {
        write(clip.path, packets);
      } catch (const std::exception& error) {
        host_.tell({Notice::Kind::Failure,
                    concat("cannot write the clip ", clip.path, ": ", error.what())});
      }
      lock.lock();
    }
  }

  static void write(const std::string& path, const std::vector<MediaPacket>& packets) {
    if (packets.empty()) fail("its video is no longer in memory");
    std::vector<StreamFormat> formats;
    for (const MediaPacket& packet : packets) {
      if (packet.key) formats.push_back(*packet.format);
    }
    PartialFile partial(path);
    const OpenFile file(partial.path(), O_WRONLY | O_CREAT | O_TRUNC);
    ClipWriter writer({.container = path.ends_with(".mp4") ? Container::Mp4 : Container::Matroska,
                       .write = std::bind_front(&OpenFile::write, &file)},
                      formats, {});
    for (const MediaPacket& packet : packets) writer.write(packet);
    writer.finish();
    partial.commit();
  }

  const OutputHost& host_;
  std::mutex mutex_;  ///< Guards the next four.
  Packets packets_;   ///< From a keyframe.
  std::size_t bytes_ = 0;
  std::int64_t keptNs_ = 0;
  std::vector<Clip> wanted_;
  CameraFeed::Subscription subscription_;
  std::jthread writer_;
};

}  // namespace

std::unique_ptr<ClipCutter> cutterOfFile(const std::string& path, int videoTrack) {
  return std::make_unique<FileCutter>(path, videoTrack);
}

std::unique_ptr<ClipCutter> cutterOfCamera(const Camera& camera, const OutputHost& host) {
  return std::make_unique<CameraCutter>(camera, host);
}

}  // namespace vidette
