#include <thread>

#include "recording/packet_queue.hpp"
#include "recording/storage.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/retry.hpp"
#include "vidette/recording.hpp"

namespace vidette {

class Recorder::Impl {
 public:
  Impl(Storage& storage, const Camera& camera)
      : storage_(storage),
        camera_(camera.id()),
        queue_(camera, std::size_t{32} << 20, 30 * kSecondNs),
        thread_(std::bind_front(&Impl::work, this)) {}

  RecorderStatus status() const {
    const std::scoped_lock lock(mutex_);
    return shown_;
  }

 private:
  void work(const std::stop_token& stop) {
    // What a kill can lose.
    constexpr std::chrono::milliseconds kFlushEvery{400};
    pthread_setname_np(pthread_self(), "vdt-record");
    for (bool more = true; more;) {
      more = sleepFor(stop, kFlushEvery);
      const PacketQueue::Batch batch = queue_.take();
      status_.lostFrames += batch.lostFrames;
      for (const MediaPacket& packet : batch.packets) {
        attempt([&] { write(packet); });
        if (!packet.sound) ++(writer_ ? status_.frames : status_.lostFrames);
      }
      attempt([&] { batch.offline || !more ? finish() : flush(); });
      status_.recording = writer_ != nullptr;
      const std::scoped_lock lock(mutex_);
      shown_ = status_;
    }
  }

  /// After a failure the segment ends as it is, and the next keyframe starts another.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      if (writer_) status_.lostFrames += writer_->unflushedFrames();
      letGo();
      if (std::exchange(status_.problem, error.what()).empty())
        storage_.notify(concat(camera_, " is not being recorded: ", error.what()));
    }
  }

  bool endsSegment(const MediaPacket& keyframe) const {
    const SegmentFacts& facts = writer_->facts();
    const std::int64_t stepNs = keyframe.utcNs - lastNs_;
    const double seconds = static_cast<double>(keyframe.utcNs - facts.span.startNs) / kSecondNs;
    return keyframe.format != format_ || stepNs <= 0 || stepNs > Timeline::kJumpNs ||
           seconds >= storage_.options().segmentSeconds - 0.1 ||
           facts.bytes > storage_.largestSegment();
  }

  void write(const MediaPacket& packet) {
    if (packet.key && writer_ && endsSegment(packet)) finish();
    if (writer_) {
      writer_->write(packet);
    } else if (packet.key) {
      start(packet);
    }
    if (!packet.sound) lastNs_ = packet.utcNs;
  }

  void start(MediaPacket keyframe) {
    const auto pathOf = [&] {
      return storage_.options().folder / SegmentFacts{camera_, {keyframe.utcNs}}.name();
    };
    while (std::filesystem::exists(pathOf())) keyframe.utcNs += kMillisecondNs;
    std::filesystem::create_directories(pathOf().parent_path());
    writer_ =
        std::make_unique<SegmentWriter>(pathOf(), camera_, keyframe, [this](std::int64_t bytes) {
          storage_.admit(bytes);
          admittedBytes_ += bytes;
        });
    try {
      id_ = storage_.open(writer_->facts());
    } catch (...) {
      writer_.reset();
      std::filesystem::remove(pathOf());
      throw;
    }
    format_ = keyframe.format;
    path_ = pathOf();
    logInfo(Topic::Recording, "began ", path_.string());
  }

  void flush() {
    if (!writer_) return;
    if (!std::filesystem::exists(path_)) fail(path_.string(), " was deleted while it was written");
    const bool grows = writer_->unflushedFrames() > 0;
    writer_->flush();
    storage_.update(id_, writer_->facts(), true);
    if (grows && !std::exchange(status_.problem, "").empty())
      storage_.notify(camera_ + " is being recorded again");
  }

  void finish() {
    if (writer_) writer_->finish();
    letGo();
  }

  void letGo() {
    const SegmentFacts facts = writer_ ? writer_->facts() : SegmentFacts{};
    storage_.release(std::exchange(admittedBytes_, 0) - facts.bytes);
    if (!writer_) return;
    writer_.reset();
    storage_.update(id_, facts, false);
  }

  Storage& storage_;
  std::string camera_;
  PacketQueue queue_;

  // The thread's own.
  std::unique_ptr<SegmentWriter> writer_;
  std::filesystem::path path_;
  std::int64_t id_ = 0;
  std::int64_t admittedBytes_ = 0;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t lastNs_ = 0;
  RecorderStatus status_;

  mutable std::mutex mutex_;
  RecorderStatus shown_;
  std::jthread thread_;
};

Recorder::Recorder(Catalog& catalog, const Camera& camera) {
  if (!storageOf(catalog).writes()) fail<UsageError>("the catalog was opened only for reading");
  impl_ = std::make_unique<Impl>(storageOf(catalog), camera);
}

Recorder::~Recorder() = default;

RecorderStatus Recorder::status() const {
  return impl_->status();
}

}  // namespace vidette
