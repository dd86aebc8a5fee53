#include <thread>

#include "gst/meta/tensor_memory.hpp"
#include "support/basics.hpp"
#include "vidette/session.hpp"

namespace vidette::test {
namespace {

/// The model gives 2x + 1.
class DeviceTensors : public testing::Test {
 protected:
  void SetUp() override {
    if (!useSoftwareGpu()) GTEST_SKIP() << "no Vulkan driver";
  }

  static std::unique_ptr<Session> open(const char* device = "gpu", bool bound = true) {
    return std::make_unique<Session>(
        tinyModel("affine"),
        SessionOptions{.backend = "onnxruntime", .device = device, .deviceTensors = bound});
  }

  static OwnedTensor row(float first) {
    return makeTensor({"x", DataType::Float32, {1, 4}}, std::array{first, 1.0F, 2.0F, 3.0F});
  }

  static OwnedTensor run(Session& session, OwnedTensor input) {
    input.info.name = "x";
    return session.run(std::array{input}).at(0);
  }
};

TEST_F(DeviceTensors, GoFromOneModelToTheNextAndAreReadOnce) {
  const auto first = open();
  const auto second = open();
  const OwnedTensor input = first->toDevice(row(10));
  const OwnedTensor output = run(*second, run(*first, input));
  EXPECT_EQ(second->device(), "webgpu:0");
  EXPECT_EQ(output.memory->device(), "webgpu:0");
  EXPECT_TRUE(input.bytes.empty() && output.bytes.empty());
  EXPECT_EQ(second->bytesMoved(), 0);
  EXPECT_THAT(toFloats(output), ElementsAre(43, 7, 11, 15));
  EXPECT_EQ(toHost(output).bytes.size(), 16);
  EXPECT_EQ(first->bytesMoved(), 16);
  EXPECT_EQ(second->bytesMoved(), 16);
}

TEST_F(DeviceTensors, OutliveTheirModelAndLaterRuns) {
  std::vector<OwnedTensor> kept;
  {
    const auto session = open();
    kept.push_back(session->toDevice(row(1)));
    for (int i = 1; i < 40; ++i) kept.push_back(run(*session, row(static_cast<float>(i))));
  }
  EXPECT_EQ(toFloats(run(*open(), kept[7])).at(0), 31);
  for (int i = 0; i < 40; ++i) EXPECT_EQ(toFloats(kept[i]).at(0), 2 * i + 1);
}

TEST_F(DeviceTensors, AreOnlyGivenToThoseWhoAskAndAreTakenByAll) {
  const OwnedTensor onDevice = run(*open(), row(10));
  for (const auto& session : {open("gpu", false), open("cpu", true)}) {
    const OwnedTensor output = run(*session, onDevice);
    EXPECT_EQ(output.memory, nullptr);
    EXPECT_THAT(toFloats(output), ElementsAre(43, 7, 11, 15));
  }
  EXPECT_EQ(open("cpu")->toDevice(onDevice).bytes.size(), 16);
}

TEST_F(DeviceTensors, ServeManyThreadsAtOnce) {
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([thread] {
      const auto session = open();
      for (int i = 0; i < 25; ++i) {
        const auto value = static_cast<float>(100 * thread + i);
        EXPECT_EQ(toFloats(run(*session, run(*session, row(value)))).at(0), 4 * value + 3);
      }
    });
  }
}

TEST_F(DeviceTensors, AreReadWhenTheirGStreamerMemoryIsMapped) {
  const auto session = open();
  const BufferRef buffer(gst_buffer_new());
  gst_buffer_append_memory(
      buffer.get(),
      wrapTensor(HeldTensor::of(std::make_shared<OwnedTensor>(run(*session, row(10))))));
  const BufferRef part(gst_buffer_copy_region(buffer.get(), GST_BUFFER_COPY_MEMORY, 8, 4));
  EXPECT_EQ(session->bytesMoved(), 16);
  float value = 0;
  gst_buffer_extract(part.get(), 0, &value, sizeof value);
  EXPECT_EQ(value, 5);
  EXPECT_EQ(session->bytesMoved(), 32);
  const BufferRef copy(gst_buffer_copy_deep(buffer.get()));
  gst_buffer_extract(copy.get(), 0, &value, sizeof value);
  EXPECT_EQ(value, 21);
}

TEST(TensorAllocator, GivesTheBackendsMemoryOrElseAlignedMemory) {
  std::array<char, 100> pinned{};
  const QueryRef query(gst_query_new_allocation(nullptr, FALSE));
  proposeTensorAllocator(query.get(), [&](std::size_t bytes) {
    return bytes <= pinned.size() ? std::shared_ptr<void>(pinned.data(), [](void*) {}) : nullptr;
  });
  GstAllocator* allocator = nullptr;
  gst_query_parse_nth_allocation_param(query.get(), 0, &allocator, nullptr);
  const ObjectRef<GstAllocator> owned(allocator);
  const auto addressOf = [&](gsize bytes) {
    const BufferRef buffer(gst_buffer_new_allocate(allocator, bytes, nullptr));
    GstMapInfo map{};
    EXPECT_TRUE(gst_buffer_map(buffer.get(), &map, GST_MAP_WRITE));
    const auto address = reinterpret_cast<std::uintptr_t>(map.data);
    gst_buffer_unmap(buffer.get(), &map);
    return address;
  };
  EXPECT_EQ(addressOf(100), reinterpret_cast<std::uintptr_t>(pinned.data()));
  for (const gsize bytes : {101, 1000, 5000}) EXPECT_EQ(addressOf(bytes) % 64, 0);
}

}  // namespace
}  // namespace vidette::test
