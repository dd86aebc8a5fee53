// The scene meta on its way through other people's elements.

#include "gst/meta/annotations.hpp"
#include "gst/meta/marker.hpp"
#include "support/harness.hpp"

namespace vidette::test {
namespace {

GstAnalyticsRelationMeta* relationsOn(const BufferRef& buffer) {
  return gst_buffer_get_analytics_relation_meta(buffer.get());
}

std::vector<Box> standardBoxes(const BufferRef& buffer) {
  std::vector<Box> boxes;
  for (GstAnalyticsMtd entry :
       entriesOf(relationsOn(buffer), gst_analytics_od_mtd_get_mtd_type())) {
    Rect rect;
    gst_analytics_od_mtd_get_location(&entry, &rect.x, &rect.y, &rect.width, &rect.height, nullptr);
    boxes.push_back(rect.box());
  }
  return boxes;
}

/// The scene of a 128x128 frame with a red 30x40 box at 10,20, after further elements.
Scene after(const std::string& elements, const char* orientation = "rotate-0") {
  Harness harness(inferWith("finder") + " ! " + elements);
  harness.push(
      gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation, nullptr)));
  harness.push(redFrame({128, 128}, {10, 20, 30, 40}, 0));
  return sceneOn(harness.finish().at(0));
}

TEST(SceneMeta, FollowsScaleCropAndFlipToThePixel) {
  for (const auto& [elements, expected] : std::vector<std::pair<std::string, Box>>{
           {"videoconvert ! video/x-raw,format=NV12", {10, 20, 30, 40}},
           {"videoconvertscale add-borders=false ! video/x-raw,width=32,height=256",
            {2.5F, 40, 7.5F, 80}},
           {"videoconvertscale ! video/x-raw,width=256,height=128,pixel-aspect-ratio=1/1",
            {74, 20, 30, 40}},
           {"videocrop left=20 top=4", {0, 16, 20, 40}},
           {"videoflip video-direction=horiz", {88, 20, 30, 40}},
           {"videoflip video-direction=90r", {68, 10, 40, 30}},
           {"videoflip video-direction=ur-ll", {68, 88, 40, 30}}}) {
    for (const std::string then : {"", " ! vdttrack"}) {
      const Scene scene = after(elements + then);
      ASSERT_EQ(scene.objects.size(), 1) << elements;
      EXPECT_THAT(scene.objects[0].box, near(expected)) << elements;
    }
  }
  EXPECT_TRUE(after("videocrop left=64 ! vdttrack").objects.empty());
}

TEST(SceneMeta, IsNotRotatedTwice) {
  for (const char* elements :
       {"", " ! videoflip video-direction=auto", " ! videoflip video-direction=auto ! vdttrack"}) {
    const Scene scene = after(std::string("videocrop right=8") + elements, "rotate-90");
    EXPECT_THAT(upright(scene).objects.at(0).box, near({68, 10, 40, 30})) << elements;
  }
}

#if GST_CHECK_VERSION(1, 28, 0)  // For ioutracker.
TEST(Interchange, TeeAndUpstreamsTrackerNeitherLoseNorDoubleAnObject) {
  // The first branch keeps every buffer, so that the tracker must copy it.
  Harness harness(inferWith("finder") +
                  " ! tee name=t t. ! appsink async=false sync=false wait-on-eos=false t. ! "
                  "ioutracker ! vdtoverlay");
  harness.pushFrames(0, 10);
  const std::vector<BufferRef> buffers = harness.finish();
  ASSERT_EQ(buffers.size(), 10);
  for (int i = 0; i < 10; ++i) {
    const Scene scene = sceneOn(buffers[i]);
    ASSERT_EQ(scene.objects.size(), 1);
    EXPECT_EQ(scene.objects[0].classId, 0);
    EXPECT_EQ(scene.objects[0].trackingId, 0);  // It counts from 0.
    EXPECT_THAT(standardBoxes(buffers[i]), ElementsAre(redRectFor(i).box()));
    EXPECT_EQ(entriesOf(relationsOn(buffers[i]), gst_analytics_tracking_mtd_get_mtd_type()).size(),
              1);
  }
}
#endif

/// A frame as another detector leaves it: a classified car with a plate inside it and a mask.
BufferRef foreignFrame([[maybe_unused]] GstBuffer* mask) {
  BufferRef buffer = redFrame({128, 128}, {}, 0);
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(buffer.get());
  GstAnalyticsMtd car;
  GstAnalyticsMtd other;
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("car"), 10, 20, 60, 40, 0.8F,
                                         &car);
  gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.7F, g_quark_from_string("van"), &other);
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN, car.id, other.id);
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("plate"), 30, 50, 20, 5, 0.6F,
                                         &other);
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN, car.id, other.id);
#if GST_CHECK_VERSION(1, 26, 0)  // For masks.
  guint region = 1;
  gst_analytics_relation_meta_add_segmentation_mtd(meta, gst_buffer_ref(mask),
                                                   GST_SEGMENTATION_TYPE_INSTANCE, 1, &region, 10,
                                                   20, 60, 40, &other);
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, car.id,
                                           other.id);
#endif
  gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.5F, g_quark_from_string("street"), &other);
  return buffer;
}

TEST(Interchange, ForeignEntriesAreTakenInOnceAndUnknownKindsKept) {
  const BufferRef mask(gst_buffer_new_allocate(nullptr, 16, nullptr));
  gst_buffer_add_video_meta(mask.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 4, 4);
  {
    const BufferRef shared = foreignFrame(mask.get());
    Harness harness("vdttrack ! vdtoverlay ! vdtoverlay");
    harness.push(BufferRef(gst_buffer_ref(shared.get())));
    const BufferRef out(gst_buffer_copy(harness.finish().at(0).get()));

    const Scene scene = sceneOn(out);
    ASSERT_EQ(scene.objects.size(), 1);
    const Object& car = scene.objects[0];
    EXPECT_TRUE(scene.inferred);
    EXPECT_EQ(car.trackingId, 1);
    EXPECT_THAT(car.classifications,
                ElementsAre(Classification{.label = "van", .confidence = 0.7F}));
    EXPECT_THAT(scene.classifications,
                ElementsAre(Classification{.label = "street", .confidence = 0.5F}));
    EXPECT_EQ(car.objects.at(0).label, "plate");
    EXPECT_THAT(standardBoxes(out), ElementsAre(Box{10, 20, 60, 40}, Box{30, 50, 20, 5}));

#if GST_CHECK_VERSION(1, 26, 0)
    const GstAnalyticsMtdType maskType = gst_analytics_segmentation_mtd_get_mtd_type();
    GstAnalyticsMtd found;
    EXPECT_EQ(entriesOf(relationsOn(out), maskType).size(), 1);
    EXPECT_TRUE(gst_analytics_relation_meta_get_direct_related(
        relationsOn(out), 0, GST_ANALYTICS_REL_TYPE_RELATE_TO, maskType, nullptr, &found));
#endif
  }
  EXPECT_EQ(GST_MINI_OBJECT_REFCOUNT_VALUE(mask.get()), 1);
}

TEST(Interchange, TheCFunctionGivesTheRecordAfterThePipelineIsGone) {
  BufferRef buffer = redFrame({128, 128}, {10, 20, 30, 40}, 0);
  EXPECT_EQ(vidette_buffer_get_record(buffer.get()), nullptr);
  {
    Harness harness(inferWith("finder"));
    harness.push(std::move(buffer));
    buffer = std::move(harness.finish().at(0));
  }
  EXPECT_THAT(
      OwnedString(vidette_buffer_get_record(buffer.get())).get(),
      HasSubstr(R"("label":"red","class_id":0,"confidence":0.9,"x":10.0,"y":20.0,"width":30.0)"));
}

}  // namespace
}  // namespace vidette::test
