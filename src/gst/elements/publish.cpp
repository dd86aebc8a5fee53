#include <array>

#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/events.hpp"
#include "gst/meta/text_results.hpp"
#include "gst/support/video_frame.hpp"
#include "outputs/brokers/broker_publisher.hpp"
#include "outputs/output_file.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

class Publish final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.choice("method", "Where to send the JSON records", method_, "VdtPublishMethod",
                      {{"none", "Nowhere"},
                       {"file", "Append JSON lines to file-path"},
                       {"mqtt", "An MQTT broker, at QoS 1"},
                       {"kafka", "A Kafka broker"},
                       {"redis", "A Redis stream and channel"}});
    properties.text("file-path", "Output file for method=file (unset or -: standard output)",
                    path_);
    properties.text(
        "address",
        "Broker address: HOST:PORT, or a URL like mqtts://USER:PASSWORD@HOST for a login and TLS",
        address_);
    properties.text("topic", "Topic to publish to. {source} is replaced by the record's source id",
                    topic_);
    properties.flag("events-only", "Publish only the records that have events",
                    options_.eventsOnly);
    properties.flag(
        "bulk", "Include masks, segmentation and depth maps, embeddings and tensors in the records",
        options_.bulk);
    properties.number("queue-limit", "Maximum number of records queued in memory for the broker",
                      options_.recordLimit, 1, 65536);
    properties.number("byte-limit", "Maximum size of the in-memory queue, in bytes", byteLimit_,
                      BrokerPublisher::kMaxRecordBytes, UINT32_MAX);
    properties.text("spool", "Folder in which events are queued until the broker acknowledges them",
                    options_.spool);
    properties.number("spool-limit",
                      "Maximum size of the records queued in the spool folder, in bytes",
                      spoolLimit_, BrokerPublisher::kMaxRecordBytes, UINT32_MAX);
    const auto count = [&](const char* name, const char* blurb, auto member) {
      properties.counter(name, blurb, [this, member] { return status().*member; });
    };
    count("sent", "Number of records accepted for publishing: delivered + dropped + waiting",
          &PublishStatus::sent);
    count("delivered", "Number of records written to the file, or acknowledged by the broker",
          &PublishStatus::delivered);
    count("dropped", "Number of records dropped without being delivered", &PublishStatus::dropped);
    count("waiting", "Number of queued records that the broker has not yet acknowledged",
          &PublishStatus::waiting);
    count("errors",
          "Number of failed writes, failed connections and records that the broker refused",
          &PublishStatus::errors);
    properties.report("last-error", "The latest error's message",
                      [this] { return status().lastError; });
  }

  void start() override {
    {
      const std::scoped_lock lock(mutex_);
      written_ = {};
      publisher_.reset();
    }
    if (method_ == Method::File) {
      file_.emplace(path_.empty() ? "-" : path_, OutputFile::Mode::Share);
    } else if (!path_.empty()) {
      postWarning(gst(), "file-path is set, but nothing is written without method=file");
    }
    if (method_ > Method::File) {
      connect();
    } else if (!address_.empty()) {
      postWarning(gst(),
                  "address is set, but no broker is used without method=mqtt, kafka or redis");
    }
  }

  void stop() override {
    FilterElement::stop();
    file_.reset();
    text_ = {};
    if (!publisher_) return;
    if (!std::exchange(flushedAtEnd_, false)) publisher_->flush(std::chrono::seconds(1));
    publisher_->close();
  }

  static void addSignals(GType type) {
    const auto flush = +[](GstElement* element, guint milliseconds) -> gboolean {
      const auto publisher = dynamic_cast<Publish&>(*Element::of(element)).publisher();
      return !publisher || publisher->flush(std::chrono::milliseconds(milliseconds));
    };
    g_signal_new_class_handler(
        "flush", type, static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION),
        G_CALLBACK(flush), nullptr, nullptr, nullptr, G_TYPE_BOOLEAN, 1, G_TYPE_UINT);
  }

 protected:
  void process(BufferRef& buffer) override {
    if (method_ == Method::None) return;
    const FrameTrace trace = traceOf(buffer.get());
    trace.pass(StreamTelemetry::Point::Result);
    for (const Scene& scene : scenesOn(buffer.get())) publish(scene, trace);
  }

  bool sinkEvent(EventRef event) override {
    if (const std::optional<Scene> scene = framelessSceneIn(event.get())) publish(*scene, {});
    if (publisher_ && GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) {
      flushedAtEnd_ = true;
      if (!publisher_->flush(BrokerPublisher::kLastFlush))
        postWarning(gst(), concat(status().waiting, " records have not reached ", status().broker));
    }
    return FilterElement::sinkEvent(std::move(event));
  }

 private:
  enum class Method : std::uint8_t { None, File, Mqtt, Kafka, Redis };

  static constexpr const char* kUsualTopic = "amdva/analytics";

  /// The address as a URL of the method's kind.
  std::string url() const {
    const std::string kind = std::array{"mqtt", "kafka", "redis"}.at(static_cast<int>(method_) - 2);
    if (address_.empty()) fail<UsageError>("no broker is set. Set the property 'address'.");
    if (!Url::isOne(address_)) return kind + "://" + address_;
    const std::string scheme = Url::parse(address_).scheme;
    const bool tls = scheme == "ssl" || scheme == "tls" || scheme == kind + "s";
    if (!tls && scheme != "tcp" && scheme != kind)
      fail<UsageError>("the address starts with ", scheme, "://, but the method is ", kind);
    return kind + (tls ? "s" : "") + address_.substr(scheme.size());
  }

  void connect() {
    options_.url = url();
    options_.byteLimit = byteLimit_;
    options_.spoolLimit = spoolLimit_;
    const bool topicInUrl = topic_ == kUsualTopic && !Url::parse(options_.url).path().empty();
    auto publisher = std::make_shared<BrokerPublisher>(
        options_, [this](const std::string& text) { postWarning(gst(), text); },
        topicInUrl ? "" : topic_);
    const std::scoped_lock lock(mutex_);
    publisher_ = std::move(publisher);
  }

  std::shared_ptr<BrokerPublisher> publisher() const {
    const std::scoped_lock lock(mutex_);
    return publisher_;
  }

  PublishStatus status() const {
    const std::scoped_lock lock(mutex_);
    return publisher_ ? publisher_->status() : written_;
  }

  void publish(const Scene& scene, const FrameTrace& trace) {
    if (publisher_) return publisher_->publish(scene, trace);
    if (!file_ || (options_.eventsOnly && scene.events.empty())) return;
    try {
      file_->write(toJson(scene, {options_.bulk}) + "\n");
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex_);
      for (std::uint64_t* count : {&written_.sent, &written_.dropped, &written_.errors}) ++*count;
      written_.lastError = error.what();
      throw;
    }
    trace.pass(StreamTelemetry::Point::Delivery);
    const std::scoped_lock lock(mutex_);
    ++written_.sent;
    ++written_.delivered;
  }

  std::vector<Scene> scenesOn(GstBuffer* buffer) {
    if (stream().sound()) return windowsOf(buffer);
    if (isNamed(stream().caps(), "video/x-raw")) return {read(buffer).scene()};
    std::vector<Scene> scenes;
    for (SceneRecord& record : text_.take(buffer)) scenes.push_back(std::move(record.scene));
    return scenes;
  }

  Method method_ = Method::None;
  std::string path_;
  std::string address_;
  std::string topic_ = kUsualTopic;
  PublishOptions options_;
  unsigned byteLimit_ = options_.byteLimit;
  unsigned spoolLimit_ = options_.spoolLimit;

  TextResults text_;
  std::optional<OutputFile> file_;
  bool flushedAtEnd_ = false;
  mutable std::mutex mutex_;  ///< Guards the next two against those who read the counters.
  std::shared_ptr<BrokerPublisher> publisher_;
  PublishStatus written_;
};

}  // namespace

GType publishType() {
  static const GType kType = registerType({
      .name = "vdtpublish",
      .typeName = "VdtPublish",
      .title = "Result publisher",
      .category = "Filter/Analyzer/Video",
      .description =
          "Writes one JSON record per frame or audio window to a file or a message broker",
      .pads = FilterElement::pads(concat(kAnyRawCaps, "; ", kTextCaps).c_str()),
      .create = create<Publish>,
      .addSignals = Publish::addSignals,
  });
  return kType;
}

}  // namespace vidette
