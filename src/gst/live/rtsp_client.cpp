#include "gst/live/rtsp_client.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "gst/live/reasons.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr const char* kUnnamedCodec = "the camera does not name its codec";

std::string fieldOf(const GstCaps* caps, const char* name) {
  if (!isNamed(caps, "application/x-rtp") && !isNamed(caps, "application/x-unknown")) return "";
  return orEmpty(gst_structure_get_string(gst_caps_get_structure(caps, 0), name));
}

std::optional<Medium> mediumOfRtp(const GstCaps* caps) {
  const std::string media = fieldOf(caps, "media");
  if (media == "video") return Medium::Video;
  return media == "audio" ? std::optional(Medium::Sound) : std::nullopt;
}

bool canDepayload(const GstCaps* described) {
  const CapsRef caps(gst_caps_copy(described));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_set_name(fields, "application/x-rtp");
  const Owned<GList, gst_plugin_feature_list_free> all(gst_element_factory_list_get_elements(
      GST_ELEMENT_FACTORY_TYPE_DEPAYLOADER, GST_RANK_MARGINAL));
  const Owned<GList, gst_plugin_feature_list_free> fitting(
      gst_element_factory_list_filter(all.get(), caps.get(), GST_PAD_SINK, FALSE));
  return fitting && gst_structure_has_field(fields, "clock-rate");
}

/// Its sequence number, timestamp and half of its sender.
std::uint64_t keyOfPacket(GstBuffer* packet) {
  std::uint64_t key = 0;
  gst_buffer_extract(packet, 2, &key, sizeof key);
  return key;
}

bool usesUdp(const Url& url) {
  return url.scheme.ends_with('u');
}

/// Makes rtspsrc ask for plain RTP where a server offers SRTP.
void leaveOutSrtp(GstSDPMessage* description) {
  for (unsigned track = 0; track < description->medias->len; ++track) {
    GstSDPMedia* media = &g_array_index(description->medias, GstSDPMedia, track);
    if (orEmpty(gst_sdp_media_get_proto(media)) != "RTP/SAVP") continue;
    gst_sdp_media_set_proto(media, "RTP/AVP");
    for (unsigned i = gst_sdp_media_attributes_len(media); i-- > 0;) {
      if (orEmpty(gst_sdp_media_get_attribute(media, i)->key) == "key-mgmt")
        gst_sdp_media_remove_attribute(media, i);
    }
  }
}

}  // namespace

RtspClient::RtspClient(GstElement* pipeline, const Attempt& attempt, TlsTrust& trust, Hooks hooks)
    : attempt_(attempt),
      trust_(trust),
      hooks_(std::move(hooks)),
      // The receiver decides how long to wait for an answer.
      source_(addElement(
          pipeline, "rtspsrc",
          {{"location", attempt.location.url.withoutLogin()},
           {"latency", "100"},
           {"tcp-timeout", concat(1000ULL * std::max(attempt.settings.timeoutMs, 45'000U))}})),
      needsKeepAlive_(!usesUdp(attempt.location.url) &&
                      !gst_plugin_feature_check_version(
                          GST_PLUGIN_FEATURE(gst_element_get_factory(source_)), 1, 26, 7)) {
  const Url& url = attempt.location.url;
  // Left to itself it asks for UDP first, which with rtsps would carry the video outside TLS.
  if (url.scheme == "rtsp" || url.scheme == "rtsps")
    gst_util_set_object_arg(G_OBJECT(source_), "protocols", "tcp");
  if (!url.user.empty())
    g_object_set(source_, "user-id", url.user.c_str(), "user-pw", url.password.c_str(), nullptr);

  const auto onCertificate =
      +[](GstElement* element, GTlsConnection* /*connection*/, GTlsCertificate* certificate,
          GTlsCertificateFlags faults, RtspClient* self) -> gboolean {
    return guarded(element, false, [&] { return self->trust_.accepts(certificate, faults); });
  };
  const auto onSend =
      +[](GstElement* element, GstRTSPMessage* request, RtspClient* self) -> gboolean {
    return guarded(element, [&] { self->beforeSend(request); });
  };
  const auto onSdp = +[](GstElement* element, GstSDPMessage* description, RtspClient* self) {
    guarded(element, [&] { self->readDescription(description); });
  };
  const auto onSelect =
      +[](GstElement* element, guint track, GstCaps* caps, RtspClient* self) -> gboolean {
    return guarded(element, false, [&] { return self->select(track, caps); });
  };
  const auto onManager = +[](GstElement* /*element*/, GstElement* manager, RtspClient* client) {
    const auto onBuffer = +[](GstElement* /*manager*/, GstElement* jitter, guint /*session*/,
                              guint /*ssrc*/, RtspClient* self) {
      onBuffers(jitter, padOf(jitter, "sink").get(),
                [self](GstBuffer* packet) { self->notePacket(packet); });
    };
    g_signal_connect(manager, "new-jitterbuffer", G_CALLBACK(onBuffer), client);
  };
  const auto onPad = +[](GstElement* element, GstPad* pad, RtspClient* self) {
    guarded(element, [&] { self->addTrack(pad); });
  };
  g_signal_connect(source_, "accept-certificate", G_CALLBACK(onCertificate), this);
  g_signal_connect(source_, "before-send", G_CALLBACK(onSend), this);
  g_signal_connect(source_, "on-sdp", G_CALLBACK(onSdp), this);
  g_signal_connect(source_, "select-stream", G_CALLBACK(onSelect), this);
  g_signal_connect(source_, "new-manager", G_CALLBACK(onManager), this);
  g_signal_connect(source_, "pad-added", G_CALLBACK(onPad), this);
}

void RtspClient::beforeSend(GstRTSPMessage* request) {
  GstRTSPMethod method = GST_RTSP_INVALID;
  const char* uri = nullptr;
  if (gst_rtsp_message_parse_request(request, &method, &uri, nullptr) != GST_RTSP_OK) return;
  const std::string name = concat(method, " ", orEmpty(uri));
  const bool repeated = std::exchange(lastRequest_, name) == name;
  // rtspsrc answers up to eight challenges to one request. A repeat has the login already, and
  // without the password it cannot answer another.
  if (const Url& url = attempt_.location.url; !url.user.empty())
    g_object_set(source_, "user-pw", repeated ? nullptr : url.password.c_str(), nullptr);
  // A request follows the answer to the one before.
  if (progress_ == Progress::Asking || progress_ == Progress::Answering) answered_ = true;
  if (method == GST_RTSP_PLAY) {
    progress_ = Progress::Playing;
    settingUpSound_ = false;
    keptAliveNs_ = steadyNowNs();
    if (!soundProblem_.empty() && wantsSound())
      attempt_.report(Report::NoSound, std::exchange(soundProblem_, ""));
  } else if (progress_ != Progress::Playing) {
    progress_ = progress_ == Progress::Connecting ? Progress::Asking : Progress::Answering;
  }
}

void RtspClient::readDescription(GstSDPMessage* description) {
  // TLS encrypts the media already, and not every GStreamer has the SRTP plugin.
  if (attempt_.location.url.scheme == "rtsps" && !hasElement("srtpdec")) leaveOutSrtp(description);
  const auto tracksOf = [&](const char* medium, bool sendOnly) {
    std::vector<unsigned> tracks;
    for (unsigned track = 0; track < gst_sdp_message_medias_len(description); ++track) {
      const GstSDPMedia* media = gst_sdp_message_get_media(description, track);
      if (orEmpty(gst_sdp_media_get_media(media)) == medium &&
          (gst_sdp_media_get_attribute_val(media, "sendonly") != nullptr) == sendOnly)
        tracks.push_back(track);
    }
    return tracks;
  };
  // A camera that marks its video so means that it sends, and not that it listens.
  backchannels_.clear();
  if (tracksOf("video", true).empty()) backchannels_ = tracksOf("audio", true);
  // rtspsrc passes over a track without a codec, and never asks about it.
  if (!tracksOf("audio", false).empty()) soundProblem_ = kUnnamedCodec;
}

bool RtspClient::wantsSound() const {
  return attempt_.settings.sound && attempt_.soundFault.empty();
}

bool RtspClient::select(unsigned track, GstCaps* caps) {
  settingUpSound_ = false;
  const std::optional<Medium> medium = mediumOfRtp(caps);
  if (!medium || std::ranges::count(backchannels_, track) > 0) return false;
  const bool sound = medium == Medium::Sound;
  std::optional<unsigned>& chosen = chosen_.at(indexOf(*medium));
  if (sound && !wantsSound()) return false;
  if (sound && !chosen && !canDepayload(caps)) {
    const std::string codec = fieldOf(caps, "encoding-name");
    soundProblem_ =
        codec.empty() ? kUnnamedCodec : "its codec, " + excerpt(codec) + ", is not supported";
    return false;
  }
  if (sound) soundProblem_.clear();
  // It asks again when it changes the transport.
  if (!chosen && hooks_.announce(*medium)) chosen = track;
  settingUpSound_ = sound && chosen == track;
  takesSound_ = chosen_[indexOf(Medium::Sound)] && chosen_[indexOf(Medium::Video)];
  return chosen == track;
}

void RtspClient::notePacket(GstBuffer* packet) {
  const std::int64_t nowNs = steadyNowNs();
  byPacket_.note(keyOfPacket(packet), {nowNs});
  if (needsKeepAlive_) keepAlive(nowNs);
}

// Before 1.26.7, rtspsrc sends none while data flows over TCP. The request interrupts its reading,
// which is safe only here: on its own thread, between two packets.
void RtspClient::keepAlive(std::int64_t nowNs) {
  // It does not tell the session's timeout, which is usually a minute.
  constexpr std::int64_t kEveryNs = 5 * kSecondNs;
  if (nowNs - keptAliveNs_ < kEveryNs) return;
  keptAliveNs_ = nowNs;
  lastRequest_.clear();  // It is no repeat, and may have to answer a new challenge.
  const std::array<const char*, 1> none{};
  const MiniObjectRef<GstPromise> reply(gst_promise_new());
  gboolean queued = FALSE;
  g_signal_emit_by_name(source_, "get-parameters", none.data(), nullptr, reply.get(), &queued);
  gst_promise_interrupt(reply.get());
}

void RtspClient::addTrack(GstPad* pad) {
  const Medium medium =
      mediumOfRtp(CapsRef(gst_pad_query_caps(pad, nullptr)).get()).value_or(Medium::Video);
  onBuffers(source_, pad, [this, medium](GstBuffer* packet) {
    hooks_.onPacket(medium, GST_BUFFER_PTS(packet), byPacket_.find(keyOfPacket(packet))[0]);
  });
  hooks_.onTrack(medium, pad);
}

void RtspClient::explain(GstMessage* error) {
  if (!gst_object_has_as_ancestor(GST_MESSAGE_SRC(error), GST_OBJECT(source_))) return;
  const Url& url = attempt_.location.url;
  ServerReply answer = ServerReply::in(error);
  if (settingUpSound_) fail<SoundFault>("the camera offers a sound track, but refuses to send it");
  if (takesSound_ && isErrorOf(error, GST_STREAM_ERROR)) fail<SoundFault>(reasonIn(error, url));
  if (answer.status == GST_RTSP_STS_UNAUTHORIZED && !url.user.empty())
    answer.challenges = askForChallenges();
  if (answer.status != 0) failFor(answer, url);
}

// rtspsrc does not show its answers. This request has no login, so it does not count as a failure.
std::string RtspClient::askForChallenges() {
  constexpr gint64 kPatienceUs = G_USEC_PER_SEC;
  const std::string location = attempt_.location.url.withoutLogin();
  GstRTSPUrl* url = nullptr;
  if (withoutSecrets(location) != location ||
      gst_rtsp_url_parse(location.c_str(), &url) != GST_RTSP_OK)
    return "";
  const Owned<GstRTSPUrl, gst_rtsp_url_free> ownedUrl(url);
  GstRTSPConnection* connection = nullptr;
  if (gst_rtsp_connection_create(url, &connection) != GST_RTSP_OK) return "";
  const Owned<GstRTSPConnection, gst_rtsp_connection_free> ownedConnection(connection);
  gst_rtsp_connection_set_accept_certificate_func(
      connection,
      [](GTlsConnection* /*connection*/, GTlsCertificate* certificate, GTlsCertificateFlags faults,
         void* trust) -> gboolean {
        return static_cast<TlsTrust*>(trust)->accepts(certificate, faults);
      },
      &trust_, nullptr);
  GstRTSPMessage request{};
  GstRTSPMessage response{};
  const Owned<GstRTSPMessage, gst_rtsp_message_unset> ownedRequest(&request);
  const Owned<GstRTSPMessage, gst_rtsp_message_unset> ownedResponse(&response);
  gst_rtsp_message_init_request(&request, GST_RTSP_DESCRIBE,
                                OwnedString(gst_rtsp_url_get_request_uri(url)).get());
  if (gst_rtsp_connection_connect_usec(connection, kPatienceUs) != GST_RTSP_OK ||
      gst_rtsp_connection_send_usec(connection, &request, kPatienceUs) != GST_RTSP_OK ||
      gst_rtsp_connection_receive_usec(connection, &response, kPatienceUs) != GST_RTSP_OK)
    return "";
  std::string challenges;
  char* challenge = nullptr;
  for (int i = 0; gst_rtsp_message_get_header(&response, GST_RTSP_HDR_WWW_AUTHENTICATE, &challenge,
                                              i) == GST_RTSP_OK;
       ++i)
    challenges += concat(challenge, "\n");
  return challenges;
}

}  // namespace vidette
