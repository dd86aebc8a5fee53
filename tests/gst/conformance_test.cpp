// What every element must do. A new element fails here until it has a row in kSubjects.

#include <map>

#include "gst/elements/elements.hpp"
#include "gst/support/element.hpp"
#include "support/harness.hpp"

namespace vidette::test {
namespace {

/// A converter makes new buffers, as an encoder does, but they carry results.
enum class Role : std::uint8_t { Source, Filter, Painter, Encoder, Converter };

struct Candidate {
  Role role;
  std::string properties;  ///< With MODEL, CLIP, SCRIPT and OUTPUT standing for paths.
  std::string before{};    ///< The elements that make its input.
};

const std::map<std::string, Candidate>& subjects() {
  static const std::map<std::string, Candidate> kSubjects{
      {"vdtsource", {Role::Source, "location=CLIP"}},
      {"vdtinfer", {Role::Filter, "model=MODEL batch-size=4 batch-timeout=10000"}},
      {"vdtdetect", {Role::Filter, "model=MODEL inference-interval=2"}},
      {"vdtclassify", {Role::Filter, "model=MODEL batch-size=2 batch-timeout=10000"}},
      {"vdttrack", {Role::Filter, ""}},
      {"vdtzones", {Role::Filter, "lines=gate=50%,0,50%,100%", "vdttrack ! "}},
      {"vdtoverlay", {Role::Painter, ""}},
      {"vdtpublish", {Role::Filter, "method=file file-path=OUTPUT"}},
      {"vdtencode", {Role::Encoder, ""}},
      {"vdtpreprocess",
       {Role::Converter,
        "inference-interval=2 ! vdtinfer model=MODEL ! vdtpostprocess ! video/x-raw"}},
      {"vdtpostprocess",
       {Role::Converter, "! text/x-raw", "vdtpreprocess ! vdtinfer model=MODEL batch-size=4 ! "}},
      {"vdtmetamux", {Role::Filter, ""}},
      {"vdtbypass",
       {Role::Filter, "name=net model=MODEL net.src_model ! identity",
        "identity ! net.sink_model "}},
      {"vdtstreammux",
       {Role::Filter, "! vdtinfer model=MODEL ! vdtstreamdemux ! identity", "identity ! "}},
      {"vdtstreamdemux", {Role::Filter, "! identity", "identity ! vdtstreammux ! "}},
      {"vdtfilter", {Role::Filter, "classes=red"}},
      {"vdtcrop", {Role::Converter, "", "vdtinfer model=MODEL ! "}},
      {"vdtpython", {Role::Filter, "module=SCRIPT"}},
  };
  return kSubjects;
}

std::vector<std::string> elementNames() {
  std::vector<std::string> names;
  for (const GType type : publicTypes()) names.emplace_back(factoryNameOf(type));
  return names;
}

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  static constexpr int kClipFrames = 30;

  static Role role() { return subjects().at(GetParam()).role; }

  std::string description() const {
    const Candidate& subject = subjects().at(GetParam());
    std::string text = subject.before + GetParam() + " " + subject.properties;
    const auto fill = [&](const std::string& word, const std::function<std::string()>& path) {
      if (const std::size_t at = text.find(word); at != std::string::npos) {
        text.replace(at, word.size(), '"' + path() + '"');
      }
    };
    fill("MODEL", [] { return tinyModel("finder"); });
    fill("SCRIPT", [&] { return folder_.write("script.py", "def process(frame): pass"); });
    fill("OUTPUT", [&] { return folder_ / "out.jsonl"; });
    fill("CLIP", [&] { return writeClip(folder_, "clip.mkv", kClipFrames); });
    return text;
  }

  /// The frames' indices. An encoder moves all times by one offset, which its segment undoes.
  static std::vector<int> indices(Harness& harness, const std::vector<BufferRef>& buffers) {
    const EventRef event(gst_pad_get_sticky_event(harness.get()->sinkpad, GST_EVENT_SEGMENT, 0));
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event.get(), &segment);
    std::vector<int> found(buffers.size());
    std::ranges::transform(buffers, found.begin(), [&](const BufferRef& buffer) {
      return static_cast<int>(
          gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer.get())) /
          kFrameTime);
    });
    return found;
  }

  static std::vector<int> range(int first, int count) {
    std::vector<int> values(count);
    for (int& value : values) value = first++;
    return values;
  }

  /// Feeds a filter. A source feeds itself.
  static int feed(Harness& harness, int count) {
    if (role() == Role::Source) return kClipFrames;
    harness.pushFrames(0, count);
    return count;
  }

 private:
  TempFolder folder_;
};

TEST_P(Conformance, EosDeliversEveryFrameOnceAndInOrder) {
  for (const int count : {0, 1, 7}) {
    Harness harness(description());
    const int fed = feed(harness, count);
    const std::vector<BufferRef> buffers = harness.finish();
    ASSERT_EQ(buffers.size(), fed);
    if (fed > 0) {
      EXPECT_EQ(indices(harness, buffers), range(0, fed));
    }
    EXPECT_EQ(harness.messages(), "");
  }
}

TEST_P(Conformance, NothingFromBeforeAFlushComesAfterIt) {
  Harness harness(description());
  if (role() == Role::Source) {
    harness.finish();
    gst_harness_push_upstream_event(
        harness.get(),
        gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                           20 * kFrameTime, GST_SEEK_TYPE_NONE, 0));
  } else {
    harness.pushFrames(0, 6);
    harness.flush();
    harness.collect();
    harness.pushFrames(20, 10);
  }
  const std::vector<BufferRef> buffers = harness.finish();
  EXPECT_EQ(indices(harness, buffers), range(20, 10));
  if (const std::optional<Scene> scene = sceneOf(buffers.at(0).get())) {
    EXPECT_EQ(scene->generation, 1);
    EXPECT_EQ(scene->sequence, 0);
  }
}

TEST_P(Conformance, SurvivesStateCyclesWithFramesInFlight) {
  Harness harness(description());
  for (int cycle = 0; cycle < 10; ++cycle) {
    feed(harness, cycle % 4);
    ASSERT_NE(gst_element_set_state(harness.get()->element,
                                    cycle % 2 == 0 ? GST_STATE_READY : GST_STATE_NULL),
              GST_STATE_CHANGE_FAILURE);
    harness.collect();
    while (EventRef(gst_harness_try_pull_event(harness.get()))) {
    }
    gst_pad_set_active(harness.get()->sinkpad, FALSE);  // Forgets an EOS.
    gst_pad_set_active(harness.get()->sinkpad, TRUE);
    gst_harness_play(harness.get());
    if (role() != Role::Source) {
      harness.push(gst_event_new_stream_start("again"));
      gst_harness_set_src_caps_str(harness.get(), rgbCaps({128, 128}).c_str());
    }
  }
  const int fed = feed(harness, 5);
  EXPECT_EQ(harness.finish().size(), fed);
}

class FilterConformance : public Conformance {};

TEST_P(FilterConformance, ACapsChangeLosesNoFrame) {
  Harness harness(description());
  harness.pushFrames(0, 3);
  harness.push(gst_event_new_caps(CapsRef(gst_caps_from_string(rgbCaps({64, 32}).c_str())).get()));
  for (int i = 3; i < 6; ++i)
    ASSERT_EQ(harness.push(redFrame({64, 32}, {8, 8, 16, 16}, i)), GST_FLOW_OK);
  const std::vector<BufferRef> buffers = harness.finish();
  ASSERT_EQ(indices(harness, buffers), range(0, 6));
  for (int i = 0; i < 6 && role() != Role::Encoder && role() != Role::Converter; ++i) {
    if (const std::optional<Scene> scene = sceneOf(buffers[i].get())) {
      EXPECT_EQ(scene->size.width, i < 3 ? 128 : 64);
    }
  }
}

TEST_P(FilterConformance, AQueryAfterStoppingDoesNoHarm) {
  Harness harness(description());
  harness.pushFrames(0, 1);
  gst_element_set_state(harness.get()->element, GST_STATE_READY);
  const QueryRef query(gst_query_new_drain());
  gst_pad_peer_query(harness.get()->srcpad, query.get());
  EXPECT_EQ(harness.messages(), "");
}

TEST_P(FilterConformance, ASharedBufferIsLeftAloneAndItsSceneCarriesOn) {
  Harness detector(inferWith("finder"));
  detector.pushFrames(0, 1);
  const BufferRef shared = std::move(detector.finish().at(0));
  const Scene before = sceneOn(shared);
  RgbPicture pixels({128, 128});
  gst_buffer_extract(shared.get(), 0, pixels.bytes.data(), pixels.bytes.size());

  Harness harness(description());
  ASSERT_EQ(harness.push(BufferRef(gst_buffer_ref(shared.get()))), GST_FLOW_OK);
  const BufferRef out = std::move(harness.finish().at(0));
  EXPECT_EQ(sceneOn(shared), before);
  EXPECT_EQ(gst_buffer_memcmp(shared.get(), 0, pixels.bytes.data(), pixels.bytes.size()), 0);
  if (role() == Role::Encoder || role() == Role::Converter) return;
  EXPECT_EQ(sceneOn(out).objects.at(0).box, before.objects.at(0).box);
  // Pixels are copied only to draw on them.
  EXPECT_EQ(gst_buffer_peek_memory(out.get(), 0) != gst_buffer_peek_memory(shared.get(), 0),
            role() == Role::Painter);
}

std::vector<std::string> filterNames() {
  std::vector<std::string> names = elementNames();
  std::erase_if(names,
                [](const std::string& name) { return subjects().at(name).role == Role::Source; });
  return names;
}

std::string nameOf(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

INSTANTIATE_TEST_SUITE_P(Every, Conformance, testing::ValuesIn(elementNames()), nameOf);
INSTANTIATE_TEST_SUITE_P(Every, FilterConformance, testing::ValuesIn(filterNames()), nameOf);

}  // namespace
}  // namespace vidette::test
