#include "gst/live/live_feed.hpp"

#include <gst/video/video.h>

#include "gst/meta/annotations.hpp"
#include "gst/meta/events.hpp"
#include "gst/meta/sound_meta.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/video_frame.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/retry.hpp"
#include "util/threads.hpp"
#include "util/wall_time.hpp"

namespace vidette {

LiveFeed::LiveFeed(GstElement* bin, GstPad* ghost, Options options)
    : bin_(bin), options_(std::move(options)), main_(Outlet::addTo(bin)) {
  setGhostTarget(ghost, main_.gst());
  if (options_.offerSound) beside_ = &Outlet::addTo(bin);
  const Connection trial(options_.connection, firstAttempt(), *this);
  if (options_.connection.location.kind == LiveLocation::Kind::Microphone) {
    if (!options_.connection.settings.sound)
      fail<UsageError>("a microphone gives only sound, and sound is turned off");
    chooseCaps();
    if (options_.connection.caps[1].empty() || beside_ != nullptr)
      fail<UsageError>("a microphone gives only sound, but the downstream element takes video");
  }
  thread_ = startThread([this](const std::stop_token& stop) {
    prepareNetworkThread("vdt-source");
    guarded(bin_, [&] { work(stop); });
  });
}

void LiveFeed::chooseCaps() {
  const CapsRef accepted = main_.acceptedCaps();
  const auto within = [&](const char* kind) {
    const CapsRef both(
        gst_caps_intersect_full(accepted.get(), parseCaps(kind).get(), GST_CAPS_INTERSECT_FIRST));
    return gst_caps_is_empty(both.get()) ? "" : textOf(both.get());
  };
  auto& [video, sound] = options_.connection.caps;
  video = within(kAnyVideoCaps);
  sound = beside_ != nullptr ? kSoundBeside : within("audio/x-raw");
  if (options_.connection.settings.sound) return;
  if (video.empty() && !sound.empty())
    fail("the job uses only this source's audio, but 'sound' is turned off");
  sound.clear();
}

void LiveFeed::work(const std::stop_token& stop) {
  // A live source gives nothing before it plays, and only then is all of the pipeline ready.
  while (!main_.runningNs()) {
    if (!sleepFor(stop, std::chrono::milliseconds(5))) return;
  }
  std::optional<std::string> failure;
  keepConnected(stop, firstAttempt(), [&](const Attempt& attempt) {
    try {
      chooseCaps();
      Connection(options_.connection, attempt, *this).run(stop);
      end();
    } catch (const Error& error) {
      // Starting it again would give its frames twice.
      if (!lossless_) throw;
      failure = attempt.location.censored(error.what());
    }
  });
  if (failure) fail(*failure);
}

Attempt LiveFeed::firstAttempt() {
  return {.location = options_.connection.location,
          .settings = options_.connection.settings,
          .report = std::bind_front(&LiveFeed::tell, this)};
}

void LiveFeed::tell(Report kind, const std::string& text) {
  constexpr std::size_t kMaxNotes = 16;
  if (kind == Report::Offline) return goOffline(text);
  // Sound that nothing takes is not missed.
  const Connection::Options& connection = options_.connection;
  if (kind == Report::NoSound &&
      (connection.caps[1].empty() || (beside_ == nullptr && !connection.caps[0].empty())))
    return;
  const std::scoped_lock lock(mutex_);
  if (notesSaid_.size() < kMaxNotes && notesSaid_.insert(text).second)
    postWarning(bin_, concat(options_.id,
                             kind == Report::NoSound ? " is read without sound: " : " ", text));
}

void LiveFeed::end() {
  main_.put({.event = EventRef(gst_event_new_eos())});
  if (beside_ != nullptr) beside_->put({.event = EventRef(gst_event_new_eos())});
}

Scene LiveFeed::nextScene() const {
  return {.source = options_.id,
          .generation = generation_,
          .sequence = sequence_,
          .ptsNs = lastNs_,
          .size = size_,
          .utcNs = risingUtc(utcNowNs())};
}

// B-frames arrive out of order. A system clock that is set back by much has to be followed.
std::int64_t LiveFeed::risingUtc(std::int64_t utcNs) const {
  return lastUtcNs_ - utcNs > Timeline::kJumpNs ? utcNs : std::max(utcNs, lastUtcNs_);
}

Event LiveFeed::report(const char* type, const Scene& scene, const std::string& reason) const {
  Event event{.id = eventIdOf(scene, type),
              .type = type,
              .confidence = 1,
              .startNs = scene.ptsNs.value_or(0),
              .endNs = scene.ptsNs.value_or(0),
              .reason = reason};
  postEvent(bin_, event, scene);
  return event;
}

void LiveFeed::goOffline(const std::string& reason) {
  constexpr std::size_t kMaxReasons = 8;
  options_.connection.telemetry->setOffline(reason);
  const std::scoped_lock lock(mutex_);
  const bool isNews = std::exchange(online_, false) || reasonsSaid_.empty();
  if (reasonsSaid_.size() < kMaxReasons && reasonsSaid_.insert(reason).second)
    postWarning(bin_, concat(options_.id, " is offline: ", reason,
                             reason.ends_with('.') ? "" : ". Trying again."));
  if (!isNews) return;
  lastNs_ = std::max(lastNs_ + 1, main_.runningNs().value_or(0));
  Scene scene = nextScene();
  scene.events = {report("offline", scene, reason)};
  main_.put({.event = wrapFramelessScene(std::move(scene))});
}

void LiveFeed::begin(const Connection::Nature& nature) {
  using Pace = Retimer::Pace;
  const std::scoped_lock lock(mutex_);
  if (!nature.hasVideo && beside_ != nullptr) fail("there is sound, but no video");
  nature_ = nature;
  const bool generated = options_.connection.location.kind == LiveLocation::Kind::Fragment;
  retimer_ = Retimer(nature.live ? Pace::Arrival : generated ? Pace::Steady : Pace::CatchUp);
  if (everOnline_) return;
  lossless_ = nature.finite && !nature.live;
  if (lossless_) main_.becomeLossless(nature.durationNs);
  if (beside_ == nullptr || !nature.hasSound || std::exchange(soundOffered_, true)) return;
  if (lossless_) beside_->becomeLossless(nature.durationNs);
  soundEndNs_ = lossless_ ? 0 : main_.runningNs().value_or(0);
  options_.offerSound(*beside_);
}

std::optional<std::int64_t> LiveFeed::timeFor(const Connection::Decoded& decoded, bool main) {
  const std::optional<std::int64_t> nowNs = main_.runningNs();
  if (!lossless_ && !nowNs) return std::nullopt;
  if (main) {
    return lastNs_ =
               lossless_
                   ? decoded.timeNs.value_or(lastNs_ + kSecondNs / 30)
                   : std::max(retimer_.lead(decoded.timeNs, nowNs.value_or(0) - decoded.keptNs),
                              lastNs_ + 1);
  }
  const std::int64_t timeNs = lossless_ ? decoded.timeNs.value_or(soundEndNs_)
                                        : retimer_.follow(decoded.timeNs, nowNs.value_or(0));
  if (!soundOffered_ || timeNs < silenceEndNs_) return std::nullopt;
  soundEndNs_ = timeNs;
  if (GST_BUFFER_DURATION_IS_VALID(decoded.buffer.get()))
    soundEndNs_ += static_cast<std::int64_t>(GST_BUFFER_DURATION(decoded.buffer.get()));
  return timeNs;
}

void LiveFeed::take(Connection::Decoded decoded, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool main = decoded.medium == Medium::Video || !nature_.hasVideo;
  const std::optional<std::int64_t> timeNs = timeFor(decoded, main);
  if (!timeNs) return;
  if (!nature_.live && !lossless_) {
    const std::int64_t earlyNs = *timeNs - main_.runningNs().value_or(*timeNs);
    lock.unlock();
    if (!sleepFor(stop, std::chrono::nanoseconds(std::min(earlyNs, Timeline::kJumpNs)))) return;
    lock.lock();
  }
  Outlet::Item item{.buffer = BufferRef(gst_buffer_make_writable(decoded.buffer.release())),
                    .caps = share(decoded.caps.get())};
  GST_BUFFER_PTS(item.buffer.get()) = *timeNs;
  GST_BUFFER_DTS(item.buffer.get()) = GST_CLOCK_TIME_NONE;
  if (main) {
    stamp(decoded, item);
  } else {
    SoundRecord record{.source = options_.id,
                       .generation = generation_ + (everOnline_ && !online_ ? 1 : 0)};
    if (!lossless_) record.utcOfZeroNs = utcNowNs() - main_.runningNs().value_or(*timeNs);
    setSoundRecord(item.buffer, std::move(record));
  }
  lock.unlock();
  if (decoded.medium == Medium::Video) keepSoundGoing(*timeNs, stop);
  (main ? main_ : *beside_).put(std::move(item), stop);
}

void LiveFeed::stamp(Connection::Decoded& decoded, Outlet::Item& item) {
  const std::shared_ptr<StreamTelemetry>& telemetry = options_.connection.telemetry;
  const bool returns = !std::exchange(online_, true);
  if (returns) {
    generation_ += std::exchange(everOnline_, true) ? 1 : 0;
    sequence_ = 0;
    reasonsSaid_.clear();
    telemetry->setOnline(generation_);
    GST_BUFFER_FLAG_SET(item.buffer.get(), GST_BUFFER_FLAG_DISCONT);
  }
  GstVideoInfo info;
  if (decoded.medium == Medium::Video && gst_video_info_from_caps(&info, decoded.caps.get()))
    size_ = {info.width, info.height};
  sequence_ += decoded.undecodedBefore;
  Scene scene = nextScene();
  ++sequence_;
  const SharedCamera& shared = options_.connection.location.shared;
  scene.background = shared.keyframeEveryNs > 0;
  if (lossless_) {
    scene.utcNs.reset();
  } else if (shared.feed && decoded.timeNs) {
    scene.utcNs = risingUtc(*decoded.timeNs);  // The very time that its recording has.
  } else if (nature_.live && decoded.times[0] != 0) {
    scene.utcNs = risingUtc(utcNowNs() - (steadyNowNs() - decoded.times[0]));
  }
  lastUtcNs_ = scene.utcNs.value_or(0);
  if (returns && !lossless_) scene.events = {report("online", scene)};
  item.precious = returns;
  item.telemetry = telemetry;
  if (decoded.medium == Medium::Sound) {
    SoundRecord record{.source = options_.id, .generation = generation_, .events = scene.events};
    if (scene.utcNs) record.utcOfZeroNs = *scene.utcNs - main_.runningNs().value_or(lastNs_);
    return setSoundRecord(item.buffer, std::move(record));
  }
  Annotations annotations(item.buffer.get(), std::move(scene));
  annotations.record().trace = {telemetry, decoded.times};
  annotations.record().undecodedBefore = decoded.undecodedBefore;
  annotations.record().motionless = decoded.afterStill;
  std::move(annotations).write(item.buffer);
}

void LiveFeed::takeTags(EventRef tags) {
  GstTagList* list = nullptr;
  gst_event_parse_tag(tags.get(), &list);
  // Others repeat all the time, and may hold the location.
  char* orientation = nullptr;
  if (!gst_tag_list_get_string(list, GST_TAG_IMAGE_ORIENTATION, &orientation)) return;
  main_.put({.event = EventRef(gst_event_new_tag(gst_tag_list_new(
                 GST_TAG_IMAGE_ORIENTATION, OwnedString(orientation).get(), nullptr)))});
}

// A muxer holds the video back for as long as it waits for sound.
void LiveFeed::keepSoundGoing(std::int64_t videoNs, const std::stop_token& stop) {
  constexpr std::int64_t kBytesPerSample = 4;
  constexpr std::int64_t kRate = 48000;
  std::unique_lock lock(mutex_);
  if (!soundOffered_ || lossless_ || videoNs - soundEndNs_ < 2 * kSecondNs) return;
  const std::int64_t endNs = videoNs - 3 * kSecondNs / 2;
  const std::int64_t startNs = std::max(soundEndNs_, endNs - kSecondNs);
  soundEndNs_ = silenceEndNs_ = endNs;
  const auto bytes = static_cast<gsize>((endNs - startNs) * kRate / kSecondNs * kBytesPerSample);
  BufferRef silence(gst_buffer_new_allocate(nullptr, bytes, nullptr));
  gst_buffer_memset(silence.get(), 0, 0, bytes);
  GST_BUFFER_PTS(silence.get()) = startNs;
  GST_BUFFER_DURATION(silence.get()) = endNs - startNs;
  setSoundRecord(
      silence,
      {.source = options_.id, .generation = generation_, .utcOfZeroNs = utcNowNs() - videoNs});
  lock.unlock();
  beside_->put({.buffer = std::move(silence), .caps = parseCaps(kSoundBeside)}, stop);
}

}  // namespace vidette
