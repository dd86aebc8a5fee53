#include "gst/meta/tensor_stream.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gst/meta/tensor_memory.hpp"
#include "gst/meta/value_meta.hpp"
#include "gst/support/pads.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

using BatchMeta = ValueMeta<TensorBatch>;

const GstMetaInfo* tensorMetaInfo() {
  static std::array<const char*, 1> noTags{};
  static const GstMetaInfo* const kInfo = BatchMeta::registerAs(
      "VdtTensorMetaAPI", "VdtTensorMeta", noTags.data(), BatchMeta::carryOnCopy);
  return kInfo;
}

class ArrayValue {
 public:
  ArrayValue() { g_value_init(&value_, GST_TYPE_ARRAY); }
  ~ArrayValue() { g_value_unset(&value_); }
  ArrayValue(const ArrayValue&) = delete;
  ArrayValue& operator=(const ArrayValue&) = delete;

  template <typename Set, typename T>
  void add(GType type, Set set, T item) {
    GValue entry{};
    set(g_value_init(&entry, type), item);
    gst_value_array_append_and_take_value(&value_, &entry);
  }

  GValue* get() { return &value_; }

 private:
  GValue value_{};
};

const GValue* entryOf(const GValue* array, guint index) {
  return array != nullptr && GST_VALUE_HOLDS_ARRAY(array) && index < gst_value_array_get_size(array)
             ? gst_value_array_get_value(array, index)
             : nullptr;
}

std::string textIn(const GValue* value) {
  return value != nullptr && G_VALUE_HOLDS_STRING(value) ? orEmpty(g_value_get_string(value)) : "";
}

/// The bytes of a buffer, mapped for as long as anything holds them.
struct Mapped {
  BufferRef buffer;
  GstMapInfo map{};

  explicit Mapped(GstBuffer* own) : buffer(share(own)) {
    if (!gst_buffer_map(own, &map, GST_MAP_READ)) fail("cannot read a buffer of tensors");
  }
  ~Mapped() { gst_buffer_unmap(buffer.get(), &map); }
  Mapped(const Mapped&) = delete;
  Mapped& operator=(const Mapped&) = delete;
};

std::vector<HeldTensor> tensorsOfBytes(GstBuffer* buffer, const GstCaps* caps) {
  const std::vector<TensorInfo> infos = tensorsIn(caps);
  double bytes = infos.empty() ? -1 : 0;
  for (const TensorInfo& info : infos) {
    double own = static_cast<double>(sizeOf(info.type));
    for (const std::int64_t extent : info.shape)
      own *= extent > 0 ? static_cast<double>(extent) : NAN;
    bytes += own;
  }
  if (bytes != static_cast<double>(gst_buffer_get_size(buffer)))
    fail("a buffer has ", gst_buffer_get_size(buffer),
         " bytes, which does not match fixed tensor types and dimensions in the caps ",
         textOf(caps));
  const auto mapped = std::make_shared<Mapped>(buffer);
  std::vector<HeldTensor> tensors;
  std::uint8_t* next = mapped->map.data;
  for (const TensorInfo& info : infos) {
    if (reinterpret_cast<std::uintptr_t>(next) % sizeOf(info.type) == 0) {
      tensors.push_back({{info, next}, mapped});
    } else {
      const auto* start = reinterpret_cast<const std::byte*>(next);
      tensors.push_back(HeldTensor::of(
          std::make_shared<OwnedTensor>(info, std::vector(start, start + info.byteCount()))));
    }
    next += info.byteCount();
  }
  return tensors;
}

}  // namespace

BufferRef makeTensorBuffer(TensorBatch batch) {
  std::vector<const HeldTensor*> all;
  std::size_t bytes = 0;
  for (const TensorFrame& frame : batch.frames) {
    for (const TensorItem& item : frame.items) {
      for (const HeldTensor& tensor : item.tensors)
        bytes += all.emplace_back(&tensor)->view.info.byteCount();
    }
  }
  // Past its limit of memories, a buffer would merge them again and again.
  const bool wraps = all.size() <= gst_buffer_get_max_memory();
  BufferRef buffer(wraps ? gst_buffer_new() : gst_buffer_new_allocate(nullptr, bytes, nullptr));
  std::size_t offset = 0;
  for (const HeldTensor* tensor : all) {
    if (wraps) {
      gst_buffer_append_memory(buffer.get(), wrapTensor(*tensor));
    } else if (tensor->view.info.byteCount() > 0) {
      offset += gst_buffer_fill(buffer.get(), offset, tensor->view.bytes(),
                                tensor->view.info.byteCount());
    }
  }
  if (all.empty()) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_GAP);
  BatchMeta::set(buffer.get(), tensorMetaInfo(),
                 std::make_shared<const TensorBatch>(std::move(batch)));
  return buffer;
}

TensorBatch readTensors(GstBuffer* buffer, const GstCaps* caps) {
  if (const auto batch = BatchMeta::get(buffer, tensorMetaInfo())) return *batch;
  const TensorFrame blank{
      .pts = GST_BUFFER_PTS(buffer), .duration = GST_BUFFER_DURATION(buffer), .located = false};
  if (gst_buffer_get_size(buffer) == 0) return {{blank}};
  const std::vector<HeldTensor> tensors = tensorsOfBytes(buffer, caps);
  const auto batchOf = [](const HeldTensor& tensor) {
    return tensor.view.info.shape.size() > 1 ? tensor.view.extent(0) : 1;
  };
  const bool batched =
      batchOf(tensors[0]) <= 256 &&
      std::ranges::count(tensors, batchOf(tensors[0]), batchOf) == std::ssize(tensors);
  TensorBatch batch{std::vector(batched ? batchOf(tensors[0]) : 1, blank)};
  for (std::size_t i = 0; i < batch.frames.size(); ++i) {
    TensorItem& item = batch.frames[i].items.emplace_back(tensors);
    if (batch.frames.size() == 1) break;
    batch.frames[i].stream = i;
    for (HeldTensor& tensor : item.tensors) tensor.view = tensor.view.batchItem(i);
  }
  return batch;
}

CapsRef tensorCaps(const std::vector<TensorInfo>& tensors) {
  ArrayValue names;
  ArrayValue types;
  ArrayValue dimensions;
  for (const TensorInfo& tensor : tensors) {
    names.add(G_TYPE_STRING, g_value_set_string, tensor.name.c_str());
    types.add(G_TYPE_STRING, g_value_take_string,
              g_ascii_strup(std::string(nameOf(tensor.type)).c_str(), -1));
    ArrayValue extents;
    for (const std::int64_t extent : tensor.shape)
      extents.add(G_TYPE_INT, g_value_set_int, static_cast<int>(std::max<std::int64_t>(extent, 0)));
    gst_value_array_append_value(dimensions.get(), extents.get());
  }
  CapsRef caps(gst_caps_new_empty_simple(kTensorCaps));
  gst_caps_set_value(caps.get(), "names", names.get());
  gst_caps_set_value(caps.get(), "types", types.get());
  gst_caps_set_value(caps.get(), "dimensions", dimensions.get());
  // The IM SDK's caps have one type for all.
  if (!tensors.empty() &&
      std::ranges::count(tensors, tensors[0].type, &TensorInfo::type) == std::ssize(tensors))
    gst_caps_set_value(caps.get(), "type", entryOf(types.get(), 0));
  return caps;
}

std::vector<TensorInfo> tensorsIn(const GstCaps* caps) {
  if (!isNamed(caps, kTensorCaps)) return {};
  const auto field = [&](const char* name) {
    return gst_structure_get_value(gst_caps_get_structure(caps, 0), name);
  };
  std::vector<TensorInfo> tensors;
  for (guint i = 0; entryOf(field("dimensions"), i) != nullptr; ++i) {
    const std::optional<DataType> type =
        typeNamed(textIn(field("types") != nullptr ? entryOf(field("types"), i) : field("type")));
    if (!type) return {};
    TensorInfo& tensor = tensors.emplace_back(textIn(entryOf(field("names"), i)), *type);
    for (guint axis = 0; const GValue* extent = entryOf(entryOf(field("dimensions"), i), axis);
         ++axis) {
      const int length = G_VALUE_HOLDS_INT(extent) ? g_value_get_int(extent) : 0;
      tensor.shape.push_back(length > 0 ? length : kDynamic);
    }
  }
  return tensors;
}

}  // namespace vidette
