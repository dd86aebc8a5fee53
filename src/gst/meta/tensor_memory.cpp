#include "gst/meta/tensor_memory.hpp"

#include <algorithm>

#include "util/log.hpp"

namespace vidette {
namespace {

constexpr const char* kPinnedKey = "vidette-pinned";

struct DeviceBlock {
  GstMemory memory;
  std::shared_ptr<const DeviceMemory>* bytes;

  static const std::shared_ptr<const DeviceMemory>& of(GstMemory* memory) {
    return *reinterpret_cast<DeviceBlock*>(memory)->bytes;
  }
};

GstMemory* newDeviceBlock(GstAllocator* allocator, GstMemory* parent,
                          std::shared_ptr<const DeviceMemory> bytes, gsize whole, gsize offset,
                          gsize size) {
  auto* block = new DeviceBlock{{}, new std::shared_ptr(std::move(bytes))};
  gst_memory_init(&block->memory, GST_MEMORY_FLAG_READONLY, allocator, parent, whole, 0, offset,
                  size);
  return &block->memory;
}

GstMemory* wrapOwned(GstMemoryFlags flags, void* data, gsize whole, gsize offset, gsize size,
                     std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  return gst_memory_new_wrapped(flags, data, whole, offset, size, new Owner(std::move(owner)),
                                [](void* held) { delete static_cast<Owner*>(held); });
}

GstMemory* allocateForBackend(GstAllocator* allocator, gsize size, GstAllocationParams* given) {
  GstAllocationParams wanted = *given;
  wanted.align |= kTensorAlignment - 1;
  const auto* pinned =
      static_cast<const PinnedAllocator*>(g_object_get_data(G_OBJECT(allocator), kPinnedKey));
  const gsize whole = wanted.prefix + size + wanted.padding;
  try {
    const bool plain = wanted.flags == 0 && wanted.align < kTensorAlignment;
    if (const auto block = pinned != nullptr && plain ? (*pinned)(whole) : nullptr)
      return wrapOwned({}, block.get(), whole, wanted.prefix, size, block);
  } catch (const std::exception& error) {
    logInfo(Topic::Model, "no pinned memory is left: ", error.what());
  }
  return gst_allocator_alloc(nullptr, size, &wanted);
}

void initTensorAllocator(GTypeInstance* instance, void* /*klass*/) {
  GstAllocator* allocator = GST_ALLOCATOR_CAST(instance);
  allocator->mem_type = "VdtDeviceMemory";
  allocator->mem_map = [](GstMemory* memory, gsize /*size*/, GstMapFlags /*flags*/) -> void* {
    try {
      return const_cast<std::byte*>(DeviceBlock::of(memory)->read().data());
    } catch (const std::exception& error) {
      logInfo(Topic::Model, error.what());
      return nullptr;
    }
  };
  allocator->mem_unmap = [](GstMemory* /*memory*/) {};
  allocator->mem_share = [](GstMemory* memory, gssize offset, gssize size) {
    return newDeviceBlock(memory->allocator, memory->parent != nullptr ? memory->parent : memory,
                          DeviceBlock::of(memory), memory->maxsize, memory->offset + offset,
                          size >= 0 ? size : memory->size - offset);
  };
}

GstAllocator* newTensorAllocator() {
  static const GType kType = g_type_register_static_simple(
      GST_TYPE_ALLOCATOR, "VdtTensorAllocator", sizeof(GstAllocatorClass),
      [](void* klass, void* /*data*/) {
        GST_ALLOCATOR_CLASS(klass)->alloc = allocateForBackend;
        GST_ALLOCATOR_CLASS(klass)->free = [](GstAllocator* /*own*/, GstMemory* memory) {
          const auto* block = reinterpret_cast<DeviceBlock*>(memory);
          delete block->bytes;
          delete block;
        };
      },
      sizeof(GstAllocator), initTensorAllocator, G_TYPE_FLAG_NONE);
  return GST_ALLOCATOR_CAST(gst_object_ref_sink(g_object_new(kType, nullptr)));
}

}  // namespace

GstMemory* wrapTensor(const HeldTensor& tensor) {
  const std::size_t bytes = tensor.view.info.byteCount();
  if (bytes == 0) return gst_allocator_alloc(nullptr, 0, nullptr);
  if (!tensor.view.memory)
    return wrapOwned(GST_MEMORY_FLAG_READONLY, tensor.view.data, bytes, 0, bytes, tensor.owner);
  static GstAllocator* const kAllocator = [] {
    GstAllocator* allocator = newTensorAllocator();
    GST_OBJECT_FLAG_SET(allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    return allocator;
  }();
  return newDeviceBlock(kAllocator, nullptr, tensor.view.memory, bytes, 0, bytes);
}

void proposeTensorAllocator(GstQuery* query, PinnedAllocator allocate) {
  const Owned<GstAllocator, gst_object_unref> allocator(newTensorAllocator());
  g_object_set_data_full(G_OBJECT(allocator.get()), kPinnedKey,
                         new PinnedAllocator(std::move(allocate)),
                         [](void* held) { delete static_cast<PinnedAllocator*>(held); });
  GstAllocationParams wanted{};
  wanted.align = kTensorAlignment - 1;
  gst_query_add_allocation_param(query, allocator.get(), &wanted);
}

}  // namespace vidette
