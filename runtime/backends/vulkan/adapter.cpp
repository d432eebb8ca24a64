#include "variate/runtime/backends/vulkan/adapter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::vulkan {
namespace {

constexpr const char* import_extension = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;

/// The chain of structures in which features are both reported and enabled.
struct Features {
  Features() = default;
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features() = default;

  struct Optional {
    std::string capability;
    std::string_view meaning;
    VkBool32* flag;
  };

  std::vector<Optional> optional() {
    return {
        {"Float64", "f64", &core.features.shaderFloat64},
        {"Int64", "64-bit integers", &core.features.shaderInt64},
        {"Int64Atomics", "64-bit atomics", &v12.shaderBufferInt64Atomics},
        {"SharedInt64Atomics", "64-bit atomics in shared memory", &v12.shaderSharedInt64Atomics},
        {"Int16", "16-bit values", &core.features.shaderInt16},
        {"Int8", "8-bit values", &v12.shaderInt8},
        {"StorageBuffer16BitAccess", "buffers of 16-bit values", &v11.storageBuffer16BitAccess},
        {"StorageBuffer8BitAccess", "buffers of 8-bit values", &v12.storageBuffer8BitAccess}};
  }

  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
};

/// Sets the adapter's capabilities, and says whether they are enough.
bool take_features(Adapter& adapter, Features& features) {
  adapter.capabilities.clear();
  for (const Features::Optional& feature : features.optional()) {
    if (*feature.flag == VK_TRUE) {
      adapter.capabilities.insert(feature.capability);
    }
  }
  adapter.info.has_f64 = adapter.capabilities.contains("Float64");
  return features.v12.bufferDeviceAddress == VK_TRUE && adapter.capabilities.contains("Int64");
}

void read_features(Adapter& adapter) {
  Features features;
  api().get_features2(adapter.handle, &features.core);
  if (!take_features(adapter, features)) {
    adapter.info.problem = adapter.info.description +
                           " lacks 64-bit integers or buffer addresses; use the device 'webgpu'";
  }
}

template <class Structure>
const Structure& as(const VkBaseInStructure* link) {
  return *reinterpret_cast<const Structure*>(link);
}

/// A feature is enabled either in its version's structure, or in that of its old extension.
void read_enabled(const VkBaseInStructure* link, Features& features) {
  switch (link->sType) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
      features.core = as<VkPhysicalDeviceFeatures2>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
      features.v11 = as<VkPhysicalDeviceVulkan11Features>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
      features.v12 = as<VkPhysicalDeviceVulkan12Features>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
      features.v12.bufferDeviceAddress =
          as<VkPhysicalDeviceBufferDeviceAddressFeatures>(link).bufferDeviceAddress;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
      features.v11.storageBuffer16BitAccess =
          as<VkPhysicalDevice16BitStorageFeatures>(link).storageBuffer16BitAccess;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES:
      features.v12.storageBuffer8BitAccess =
          as<VkPhysicalDevice8BitStorageFeatures>(link).storageBuffer8BitAccess;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES:
      features.v12.shaderInt8 = as<VkPhysicalDeviceShaderFloat16Int8Features>(link).shaderInt8;
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES: {
      const auto& atomics = as<VkPhysicalDeviceShaderAtomicInt64Features>(link);
      features.v12.shaderBufferInt64Atomics = atomics.shaderBufferInt64Atomics;
      features.v12.shaderSharedInt64Atomics = atomics.shaderSharedInt64Atomics;
      break;
    }
    default: break;
  }
}

void read_float_controls(Adapter& adapter, const VkPhysicalDeviceVulkan12Properties& v12) {
  // Where widths are not independent, they may still all have the same mode. Shaders hold no f16,
  // so only f32 and f64 can be tied to each other.
  const auto usable = [&](VkBool32 f32, VkBool32 f64, VkShaderFloatControlsIndependence freedom) {
    const bool is_tied =
        freedom == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE && adapter.info.has_f64;
    return is_tied && f32 != f64 ? std::pair(false, false)
                                 : std::pair(f32 == VK_TRUE, f64 == VK_TRUE);
  };
  const auto [subnormals_f32, subnormals_f64] =
      usable(v12.shaderDenormPreserveFloat32, v12.shaderDenormPreserveFloat64,
             v12.denormBehaviorIndependence);
  const auto [even_f32, even_f64] =
      usable(v12.shaderRoundingModeRTEFloat32, v12.shaderRoundingModeRTEFloat64,
             v12.roundingModeIndependence);
  adapter.controls_f32 = {v12.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE, subnormals_f32,
                          even_f32};
  adapter.controls_f64 = {v12.shaderSignedZeroInfNanPreserveFloat64 == VK_TRUE, subnormals_f64,
                          even_f64};
}

bool can_import(VkPhysicalDevice handle) {
  const auto extensions = enumerate<VkExtensionProperties>(
      api().enumerate_device_extension_properties, handle, nullptr);
  return std::ranges::any_of(extensions, [](const VkExtensionProperties& extension) {
    return std::string_view(extension.extensionName) == import_extension;
  });
}

void read_properties(Adapter& adapter) {
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT import{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                                         can_import(adapter.handle) ? &import : nullptr};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                         &v12};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  api().get_properties2(adapter.handle, &all);
  api().get_memory_properties(adapter.handle, &adapter.memory);

  adapter.info.architecture = fmt::format("{} {}", static_cast<const char*>(v12.driverName),
                                          static_cast<const char*>(v12.driverInfo));
  adapter.max_allocation = v11.maxMemoryAllocationSize;
  adapter.import_alignment = import.minImportedHostPointerAlignment;
  read_float_controls(adapter, v12);
}

bool can_compute(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
}

void choose_queue(Adapter& adapter) {
  const auto families =
      enumerate<VkQueueFamilyProperties>(api().get_queue_family_properties, adapter.handle);
  const auto found = std::ranges::find_if(families, can_compute);
  if (found == families.end()) {
    adapter.info.problem = adapter.info.description + " cannot compute; use another device";
    return;
  }
  adapter.queue_family = static_cast<u32>(found - families.begin());
  adapter.timestamp_bits = found->timestampValidBits;
}

Adapter describe(VkPhysicalDevice handle) {
  Adapter adapter{.handle = handle};
  api().get_properties(handle, &adapter.properties);
  adapter.info = {.kind = DeviceKind::gpu,
                  .description = adapter.properties.deviceName,
                  .is_software = adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  if (adapter.properties.apiVersion < VK_API_VERSION_1_2) {
    adapter.info.problem = adapter.info.description + " lacks Vulkan 1.2; update its driver";
    return adapter;
  }
  read_features(adapter);
  read_properties(adapter);
  choose_queue(adapter);
  return adapter;
}

std::tuple<bool, bool, bool> rank(const Adapter& adapter) {
  return {adapter.info.is_software, !adapter.info.problem.empty(),
          adapter.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
}

}  // namespace

std::vector<Adapter> find_adapters() {
  // A software driver's threads inherit the rounding mode.
  const ir::DefaultFloatMode float_mode;
  std::vector<Adapter> adapters;
  for (VkPhysicalDevice handle :
       enumerate<VkPhysicalDevice>(api().enumerate_physical_devices, instance())) {
    Adapter adapter = describe(handle);
    const auto place = std::ranges::upper_bound(adapters, rank(adapter), {}, rank);
    adapters.insert(place, std::move(adapter));
  }
  if (adapters.empty()) {
    throw Error("no Vulkan driver sees a device; " +
                after_raising_memory("install your GPU's (Debian: mesa-vulkan-drivers)"));
  }
  for (std::size_t k = 0; k < adapters.size(); ++k) {
    adapters[k].info.name = fmt::format("vulkan:{}", k);
  }
  return adapters;
}

Adapter describe_adopted(VkPhysicalDevice handle, const VkDeviceCreateInfo& made,
                         u32 queue_family) {
  Adapter adapter = describe(handle);
  if (!adapter.info.problem.empty()) {
    throw Error(adapter.info.problem);
  }
  const auto families =
      enumerate<VkQueueFamilyProperties>(api().get_queue_family_properties, handle);
  if (queue_family >= families.size() || !can_compute(families[queue_family])) {
    throw InputError(
        fmt::format("the queue family {} cannot compute; give a queue of the family {}",
                    queue_family, adapter.queue_family));
  }
  Features enabled;
  if (made.pEnabledFeatures != nullptr) {
    enabled.core.features = *made.pEnabledFeatures;
  }
  for (const auto* link = static_cast<const VkBaseInStructure*>(made.pNext); link != nullptr;
       link = link->pNext) {
    read_enabled(link, enabled);
  }
  if (!take_features(adapter, enabled)) {
    throw InputError("the VkDevice lacks a feature; enable bufferDeviceAddress and shaderInt64");
  }
  adapter.info.name = "vulkan:host";
  adapter.queue_family = queue_family;
  adapter.import_alignment = 0;
  adapter.timestamp_bits = 0;
  return adapter;
}

VkDevice create_device(const Adapter& adapter) {
  api().home.check("Vulkan");
  Features features;
  features.v12.bufferDeviceAddress = VK_TRUE;
  for (const Features::Optional& feature : features.optional()) {
    *feature.flag = adapter.capabilities.contains(feature.capability) ? VK_TRUE : VK_FALSE;
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo request{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features.core,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = adapter.import_alignment > 0 ? 1U : 0U,
                                   .ppEnabledExtensionNames = &import_extension};
  const ir::DefaultFloatMode float_mode;
  VkDevice device = nullptr;
  check(api().create_device(adapter.handle, &request, nullptr, &device), "open the device");
  return device;
}

void check_support(const Adapter& adapter, const ir::Program& program,
                   const codegen::spirv::Shader& shader) {
  const auto refuse = [&](const std::string& need, const std::string& offer, const char* cure) {
    throw InputError(fmt::format("the kernel {} needs {}, and {} has {}; {}",
                                 in_quotes(program.name()), need, adapter.info.name, offer, cure));
  };
  Features features;
  for (const Features::Optional& feature : features.optional()) {
    if (shader.capabilities.contains(feature.capability) &&
        !adapter.capabilities.contains(feature.capability)) {
      refuse(std::string(feature.meaning), "none", "use another type or another device");
    }
  }
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  const u32 most =
      std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
  if (static_cast<u32>(program.workgroup_size) > most) {
    refuse(fmt::format("workgroups of {}", program.workgroup_size), fmt::format("at most {}", most),
           "use smaller ones");
  }
  u64 shared_bytes = 0;
  for (const ir::SharedArray& array : program.shared) {
    // Vulkan counts a bool as a word.
    shared_bytes += u64{array.size} * (array.dtype == DType::boolean ? 4 : size_of(array.dtype));
  }
  if (shared_bytes > limits.maxComputeSharedMemorySize) {
    refuse(fmt::format("{} bytes of shared memory", shared_bytes),
           std::to_string(limits.maxComputeSharedMemorySize), "use smaller tiles");
  }
}

}  // namespace variate::runtime::vulkan
