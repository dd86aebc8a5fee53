#include <thread>
#include <utility>

#include "recording/archive.hpp"
#include "recording/packet_queue.hpp"
#include "recording/segment_file.hpp"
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
      if (dynamic_cast<const DiskFull*>(&error) != nullptr) storage_.foundFull();
      if (std::exchange(status_.problem, error.what()).empty())
        storage_.note(concat(camera_, " is not being recorded: ", error.what()));
    }
  }

  bool endsSegment(const MediaPacket& keyframe) const {
    const SegmentFacts& facts = writer_->facts();
    const std::int64_t stepNs = keyframe.utcNs - lastNs_;
    const double seconds = static_cast<double>(keyframe.utcNs - facts.span.startNs) / kSecondNs;
    const double overdue = seconds - storage_.options().segmentSeconds + 0.1;
    if (keyframe.format != format_ || stepNs <= 0 || stepNs > Timeline::kJumpNs) return true;
    if (overdue < 0 && facts.bytes <= storage_.largestSegment()) return false;
    // While the folder is away no other can begin, and this one may still be good.
    constexpr double kPatienceSeconds = 20;
    return overdue > kPatienceSeconds || writer_->file().isInPlace();
  }

  void write(const MediaPacket& packet) {
    if (packet.key && writer_ && endsSegment(packet)) finish();
    if (writer_) {
      writer_->write(packet);
    } else if (packet.key) {
      try {
        start(packet);
      } catch (const DiskFull&) {
        storage_.foundFull();
        start(packet);
      }
    }
    if (!packet.sound) lastNs_ = packet.utcNs;
  }

  void start(MediaPacket keyframe) {
    const KeptSegment begun = storage_.begin(camera_, keyframe.utcNs);
    const auto path = std::filesystem::path(storage_.options().folder) / begun.name();
    key_ = begun.key;
    keyframe.utcNs = begun.span.startNs;
    try {
      storage_.admit(key_, 0);
      // One by one, since the archive's own folder must not be made here.
      for (const auto& folder : {path.parent_path().parent_path(), path.parent_path()}) {
        if (std::error_code error; !std::filesystem::create_directory(folder, error) && error)
          failOnFile("create", folder, error.value());
      }
      writer_ = std::make_unique<SegmentWriter>(path, begun, keyframe,
                                                std::bind_front(&Storage::admit, &storage_, key_));
    } catch (...) {
      storage_.update(key_, begun, false);
      throw;
    }
    format_ = keyframe.format;
    logInfo(Topic::Recording, "began ", path.string());
  }

  void flush() {
    if (!writer_) return;
    if (writer_->file().isDeleted())
      fail(writer_->file().path().string(), " was deleted while it was written");
    const bool grows = writer_->unflushedFrames() > 0;
    writer_->flush();
    storage_.update(key_, writer_->facts(), true);
    if (grows && !std::exchange(status_.problem, "").empty())
      storage_.note(camera_ + " is being recorded again");
  }

  void finish() {
    if (writer_) writer_->finish();
    letGo();
  }

  void letGo() {
    if (!writer_) return;
    const SegmentFacts facts = writer_->facts();
    writer_.reset();
    storage_.update(key_, facts, false);
  }

  Storage& storage_;
  std::string camera_;
  PacketQueue queue_;

  // The thread's own.
  std::unique_ptr<SegmentWriter> writer_;
  std::size_t key_ = 0;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t lastNs_ = 0;
  RecorderStatus status_;

  mutable std::mutex mutex_;
  RecorderStatus shown_;
  std::jthread thread_;
};

Recorder::Recorder(Catalog& catalog, const Camera& camera)
    : impl_(std::make_unique<Impl>(archiveOf(catalog).storage(), camera)) {}

Recorder::~Recorder() = default;

RecorderStatus Recorder::status() const {
  return impl_->status();
}

}  // namespace vidette
