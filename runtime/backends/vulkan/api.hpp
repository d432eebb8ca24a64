#pragma once

#include <string_view>
#include <type_traits>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "variate/ir/core/type.hpp"
#include "variate/runtime/support/home_process.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::vulkan {

/// The functions that Variate calls. They are the loader's own, which serve a host's instance too.
struct Api {
  static Symbol find(const char* name);

  HomeProcess home;

  PFN_vkCreateInstance create_instance = find("vkCreateInstance");
  PFN_vkEnumeratePhysicalDevices enumerate_physical_devices = find("vkEnumeratePhysicalDevices");
  PFN_vkGetPhysicalDeviceProperties get_properties = find("vkGetPhysicalDeviceProperties");
  PFN_vkGetPhysicalDeviceProperties2 get_properties2 = find("vkGetPhysicalDeviceProperties2");
  PFN_vkGetPhysicalDeviceFeatures2 get_features2 = find("vkGetPhysicalDeviceFeatures2");
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory_properties =
      find("vkGetPhysicalDeviceMemoryProperties");
  PFN_vkGetPhysicalDeviceQueueFamilyProperties get_queue_family_properties =
      find("vkGetPhysicalDeviceQueueFamilyProperties");
  PFN_vkEnumerateDeviceExtensionProperties enumerate_device_extension_properties =
      find("vkEnumerateDeviceExtensionProperties");

  PFN_vkCreateDevice create_device = find("vkCreateDevice");
  PFN_vkDestroyDevice destroy_device = find("vkDestroyDevice");
  PFN_vkGetDeviceProcAddr get_device_proc_addr = find("vkGetDeviceProcAddr");
  PFN_vkGetDeviceQueue get_device_queue = find("vkGetDeviceQueue");
  PFN_vkQueueSubmit queue_submit = find("vkQueueSubmit");
  PFN_vkCreateFence create_fence = find("vkCreateFence");
  PFN_vkDestroyFence destroy_fence = find("vkDestroyFence");
  PFN_vkResetFences reset_fences = find("vkResetFences");
  PFN_vkWaitForFences wait_for_fences = find("vkWaitForFences");

  PFN_vkCreateBuffer create_buffer = find("vkCreateBuffer");
  PFN_vkDestroyBuffer destroy_buffer = find("vkDestroyBuffer");
  PFN_vkGetBufferMemoryRequirements get_buffer_memory_requirements =
      find("vkGetBufferMemoryRequirements");
  PFN_vkAllocateMemory allocate_memory = find("vkAllocateMemory");
  PFN_vkFreeMemory free_memory = find("vkFreeMemory");
  PFN_vkBindBufferMemory bind_buffer_memory = find("vkBindBufferMemory");
  PFN_vkMapMemory map_memory = find("vkMapMemory");
  PFN_vkGetBufferDeviceAddress get_buffer_device_address = find("vkGetBufferDeviceAddress");

  PFN_vkCreateShaderModule create_shader_module = find("vkCreateShaderModule");
  PFN_vkDestroyShaderModule destroy_shader_module = find("vkDestroyShaderModule");
  PFN_vkCreatePipelineLayout create_pipeline_layout = find("vkCreatePipelineLayout");
  PFN_vkDestroyPipelineLayout destroy_pipeline_layout = find("vkDestroyPipelineLayout");
  PFN_vkCreatePipelineCache create_pipeline_cache = find("vkCreatePipelineCache");
  PFN_vkDestroyPipelineCache destroy_pipeline_cache = find("vkDestroyPipelineCache");
  PFN_vkGetPipelineCacheData get_pipeline_cache_data = find("vkGetPipelineCacheData");
  PFN_vkCreateComputePipelines create_compute_pipelines = find("vkCreateComputePipelines");
  PFN_vkDestroyPipeline destroy_pipeline = find("vkDestroyPipeline");

  PFN_vkCreateQueryPool create_query_pool = find("vkCreateQueryPool");
  PFN_vkDestroyQueryPool destroy_query_pool = find("vkDestroyQueryPool");
  PFN_vkGetQueryPoolResults get_query_pool_results = find("vkGetQueryPoolResults");
  PFN_vkCreateCommandPool create_command_pool = find("vkCreateCommandPool");
  PFN_vkDestroyCommandPool destroy_command_pool = find("vkDestroyCommandPool");
  PFN_vkAllocateCommandBuffers allocate_command_buffers = find("vkAllocateCommandBuffers");
  PFN_vkBeginCommandBuffer begin_command_buffer = find("vkBeginCommandBuffer");
  PFN_vkEndCommandBuffer end_command_buffer = find("vkEndCommandBuffer");

  PFN_vkCmdPipelineBarrier cmd_pipeline_barrier = find("vkCmdPipelineBarrier");
  PFN_vkCmdCopyBuffer cmd_copy_buffer = find("vkCmdCopyBuffer");
  PFN_vkCmdUpdateBuffer cmd_update_buffer = find("vkCmdUpdateBuffer");
  PFN_vkCmdBindPipeline cmd_bind_pipeline = find("vkCmdBindPipeline");
  PFN_vkCmdPushConstants cmd_push_constants = find("vkCmdPushConstants");
  PFN_vkCmdDispatch cmd_dispatch = find("vkCmdDispatch");
  PFN_vkCmdResetQueryPool cmd_reset_query_pool = find("vkCmdResetQueryPool");
  PFN_vkCmdWriteTimestamp cmd_write_timestamp = find("vkCmdWriteTimestamp");
};

/// Loads Vulkan on first use. Throws an Error that says what to install if there is no loader.
const Api& api();

/// Our own instance, made on first use. Throws an Error that says what to install if there is no
/// driver.
VkInstance instance();

/// Unless `result` is success, throws an Error that says that Vulkan could not do `action`, and
/// why.
void check(VkResult result, std::string_view action);

/// Calls one of Vulkan's enumerating functions twice: first for the count, and then for the items.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  u32 count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  const auto list = [&] { return function(arguments..., &count, items.data()); };
  if constexpr (std::is_void_v<decltype(list())>) {
    list();
  } else if (const VkResult result = count == 0 ? VK_SUCCESS : list(); result != VK_INCOMPLETE) {
    check(result, "list its devices");
  }
  items.resize(count);
  return items;
}

}  // namespace variate::runtime::vulkan
