#include "backends/vulkan/adapters.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"

namespace vidette {
namespace {

// The little of Vulkan 1.0's binary interface that this needs, so that a build needs no headers.
struct VkApplication {
  int type = 0;
  const void* next = nullptr;
  const char* name = "vidette";
  std::uint32_t version = 0;
  const char* engine = nullptr;
  std::uint32_t engineVersion = 0;
  std::uint32_t apiVersion = 1U << 22;
};

struct VkInstanceRequest {
  int type = 1;
  const void* next = nullptr;
  std::uint32_t flags = 0;
  const VkApplication* application = nullptr;
  std::uint32_t layerCount = 0;
  const void* layers = nullptr;
  std::uint32_t extensionCount = 0;
  const void* extensions = nullptr;
};

enum class VkKind : std::int32_t { Other, Integrated, Discrete, Virtual, Cpu };  // NOLINT(*-size)

struct alignas(8) VkProperties {
  std::array<std::uint32_t, 4> versionsAndIds;
  VkKind kind;
  std::array<char, 256> name;
  std::array<char, 548> rest;
};

static_assert(sizeof(VkProperties) == 824);

std::vector<VulkanAdapter> listAdapters() {
  // It stays loaded, which also lets the provider find it outside the system's folders.
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) return {};
  const auto call = [&]<typename Result, typename... Arguments>(const char* name,
                                                                Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
  };
  const VkApplication application;
  const VkInstanceRequest request{.application = &application};
  void* const noAllocator = nullptr;
  void* instance = nullptr;
  if (call.operator()<int>("vkCreateInstance", &request, noAllocator, &instance) != 0) return {};
  std::array<void*, 64> devices{};
  std::uint32_t count = devices.size();
  if (call.operator()<int>("vkEnumeratePhysicalDevices", instance, &count, devices.data()) < 0)
    count = 0;
  std::vector<VulkanAdapter> adapters;
  for (const VkKind kind : {VkKind::Discrete, VkKind::Integrated, VkKind::Virtual, VkKind::Cpu}) {
    for (std::uint32_t i = 0; i < count; ++i) {
      VkProperties properties{};
      call.operator()<void>("vkGetPhysicalDeviceProperties", devices.at(i), &properties);
      if (properties.kind == kind)
        adapters.push_back({properties.name.data(), kind == VkKind::Cpu});
    }
  }
  // The instance is kept, since drivers leak when they are unloaded.
  return adapters;
}

}  // namespace

VulkanAdapter vulkanAdapter(int index) {
  static const std::vector<VulkanAdapter> kAdapters = listAdapters();
  if (kAdapters.empty())
    fail("Vulkan finds no GPU. Install the GPU vendor's driver, or mesa-vulkan-drivers");
  if (std::cmp_greater_equal(index, kAdapters.size()))
    fail("Vulkan finds ", kAdapters.size(), ", numbered from 0");
  const VulkanAdapter& adapter = kAdapters[index];
  if (adapter.software && !allowsSoftwareGpu())
    fail(adapter.name, " is a software driver, and far slower than the CPU alone. Set ",
         kAllowSoftwareGpu, "=1 to test on it");
  // Else a runtime that cannot use the GPU would take Mesa's software driver without a word.
  if (!allowsSoftwareGpu()) setenv("VK_LOADER_DRIVERS_DISABLE", "*lvp*", 0);  // NOLINT(*-mt-unsafe)
  return adapter;
}

}  // namespace vidette
