#include "gst/live/ingest.hpp"

#include "gst/encoding/encode.hpp"
#include "gst/live/packet_caps.hpp"
#include "gst/live/sound_guard.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "util/fail.hpp"
#include "util/retry.hpp"
#include "util/wall_time.hpp"

namespace vidette {

Ingest::Ingest(const Attempt& attempt, std::function<void(const MediaPacket&)> deliver)
    : deliver_(std::move(deliver)),
      takesSound_(attempt.settings.sound),
      pushed_(attempt.location.kind != LiveLocation::Kind::Fragment),
      receiver_(attempt, {.announce = [this](Medium medium) { return announce(medium); },
                          .onStream = [this](GstPad* pad) { addStream(pad); },
                          .leads = [](Medium medium) { return medium == Medium::Video; },
                          .onArrival =
                              [this](Medium medium, GstClockTime pts, std::int64_t arrivedNs) {
                                if (medium == Medium::Video) arrivals_.note(pts, {arrivedNs});
                              }}) {}

Ingest::~Ingest() {
  closing_.request_stop();
  receiver_.stop();
}

void Ingest::run(const std::stop_token& stop) {
  const auto signs = [this] {
    return Watchdog::Signs{.frames = framed_.exchange(false), .awaitsSound = awaitsSound_};
  };
  if (!receiver_.play(stop, signs, "video that can be recorded")) return;
  if (receiver_.gaveOnePicture()) fail("the URL gives one picture, not a stream. ", kPollAdvice);
  fail("the stream ended");
}

bool Ingest::announce(Medium medium) {
  if (announced_.at(indexOf(medium)).exchange(true)) return false;
  if (medium == Medium::Sound) awaitsSound_ = true;
  return true;
}

void Ingest::addStream(GstPad* pad) {
  // Enough for speech, which is what cameras' other codecs carry.
  constexpr const char* kDecodedSound =
      "audio/x-raw,format=S16BE,layout=interleaved,channels=1,rate=[8000,16000]";
  const CapsRef caps = capsOfStream(pad);
  const std::string kind = nameOf(caps.get());
  const bool video = isPictureKind(kind);
  const bool sound = kind.starts_with("audio/") && takesSound_;
  const Medium medium = video ? Medium::Video : Medium::Sound;
  GstElement* pipeline = receiver_.pipeline();
  std::vector<GstElement*> chain;
  // Only what was never encoded is encoded here.
  if (kind == "video/x-raw")
    chain = {addVideoConverter(pipeline), addElement(pipeline, encodeType(), {{"bitrate", "0"}})};
  const StoredCodec* codec =
      storedCodecOf(chain.empty() ? caps.get() : parseCaps("video/x-h264").get());
  if (codec == nullptr && video) fail("cannot record ", kind);
  const bool decodes = sound && codec == nullptr && canDecode(caps.get());
  if (sound && codec == nullptr && !decodes) {
    awaitsSound_ = false;
    receiver_.report(Report::NoSound, "no decoder is installed for " + kind);
  }
  GstElement* sink = addUnsyncedSink(pipeline);
  GstElement* decoder = nullptr;
  const bool kept = (video || sound) && (codec != nullptr || decodes) &&
                    !connected_.at(indexOf(medium)).exchange(true);
  if (kept) {
    announce(medium);
    if (decodes)
      chain = {addElement(pipeline, "audioconvert"), addElement(pipeline, "audioresample")};
    if (decodes && kind != "audio/x-raw") decoder = addDecoder(pipeline, chain.front());
    // A demuxer has one thread, and a stream that waits for its time must not hold up the other.
    if (!pushed_ || receiver_.readsAhead()) chain.push_back(addElement(pipeline, "queue"));
    if (!decodes && codec->parser != nullptr) chain.push_back(addElement(pipeline, codec->parser));
    chain.push_back(
        addElement(pipeline, "capsfilter", {{"caps", decodes ? kDecodedSound : codec->caps()}}));
    const PadRef end = padOf(sink, "sink");
    onBuffers(sink, end.get(),
              [this, medium, own = end.get()](GstBuffer* buffer) { take(own, medium, buffer); });
    onCaps(sink, end.get(), [=, this](GstCaps* stored) {
      const std::scoped_lock lock(mutex_);
      (video ? latest_.video : latest_.sound) = trackIn(stored).value_or(TrackFormat{});
    });
  }
  chain.push_back(sink);
  link(chain);
  if (decoder != nullptr) chain.insert(chain.begin(), decoder);
  if (kept && sound) chain.insert(chain.begin(), SoundGuard::addBefore(pipeline, chain));
  startElements(chain);
  link(pad, padOf(chain.front(), "sink").get());
}

void Ingest::take(GstPad* pad, Medium medium, GstBuffer* buffer) {
  MediaPacket packet{.bytes = std::make_shared<std::string>(bytesIn(buffer)),
                     .sound = medium == Medium::Sound};
  packet.key = !packet.sound && !GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (!packet.sound) packet.arrivedNs = arrivals_.find(GST_BUFFER_PTS(buffer))[0];
  if (packet.arrivedNs == 0) packet.arrivedNs = steadyNowNs();

  std::unique_lock lock(mutex_);
  if (packet.sound && !latest_.sound.codec.empty()) awaitsSound_ = false;
  if (!paced_) {
    if (!packet.key || latest_.video.codec.empty()) return;
    paced_ = receiver_.readsAhead() || receiver_.isFinite() || (!pushed_ && !isUpstreamLive(pad));
    retimer_ = Retimer(*paced_ ? Retimer::Pace::Steady : Retimer::Pace::Arrival);
  }
  const std::int64_t timeNs = placeInTime(packet, runningTimeOn(pad, buffer));
  packet.utcNs = (timeNs + utcOffsetNs_) / kMillisecondNs * kMillisecondNs;
  if (paced_.value_or(false)) {
    lock.unlock();
    if (!sleepFor(closing_.get_token(), std::chrono::nanoseconds(timeNs - steadyNowNs()))) return;
    packet.arrivedNs = steadyNowNs();
    lock.lock();
  }
  if (!packet.sound) framed_ = true;
  format_ ? emit(std::move(packet)) : awaitSound(std::move(packet));
}

// Corrections wait for a keyframe, where a new segment can start.
std::int64_t Ingest::placeInTime(const MediaPacket& packet, std::optional<std::int64_t> ownNs) {
  const std::int64_t offsetNs = utcNowNs() - steadyNowNs();
  if (packet.key && std::abs(offsetNs - utcOffsetNs_) > kSecondNs / 2) utcOffsetNs_ = offsetNs;
  const std::int64_t timeNs = retimer_.follow(ownNs, packet.arrivedNs);
  const bool astray = std::abs(timeNs - packet.arrivedNs) > Timeline::kJumpNs;
  if (packet.sound) return astray ? packet.arrivedNs : timeNs;
  // A correction backwards would file frames over earlier ones, so they crowd until it has passed.
  std::int64_t placedNs = packet.key || astray ? retimer_.lead(ownNs, packet.arrivedNs) : timeNs;
  if ((packet.key || astray) && placedNs <= highestNs_) floorNs_ = highestNs_;
  if (placedNs < floorNs_ + kMillisecondNs) placedNs = floorNs_ += kMillisecondNs;
  // Frames without times may come in a burst, and files count in milliseconds.
  if (!ownNs) placedNs = std::max(placedNs, highestNs_ + kMillisecondNs);
  highestNs_ = std::max(highestNs_, placedNs);
  return placedNs;
}

// A file names its tracks at its start.
void Ingest::awaitSound(MediaPacket packet) {
  constexpr std::size_t kMaxHeld = 256;
  held_.push_back(std::move(packet));
  if (announced_[indexOf(Medium::Sound)] && latest_.sound.codec.empty() &&
      held_.size() < kMaxHeld && held_.back().arrivedNs - held_.front().arrivedNs < kSecondNs)
    return;
  for (MediaPacket& held : std::exchange(held_, {})) emit(std::move(held));
}

void Ingest::emit(MediaPacket packet) {
  if (packet.key && (!format_ || (*format_ != latest_ && !latest_.video.codec.empty())))
    format_ = std::make_shared<StreamFormat>(latest_);
  if (packet.sound && (format_->sound != latest_.sound || latest_.sound.codec.empty())) return;
  packet.format = format_;
  deliver_(packet);
}

}  // namespace vidette
