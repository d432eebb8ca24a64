#include "tests/embedding/vulkan_program.hpp"

#include <cstring>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "variate/runtime/backends/backends.hpp"

namespace variate::test {
namespace {

using runtime::vulkan::api;

void require(VkResult result) {
  REQUIRE(result == VK_SUCCESS);
}

}  // namespace

std::unique_ptr<VulkanProgram> VulkanProgram::open(bool enables_int64) {
  if (const DeviceInfo first = runtime::list_devices("vulkan").front(); !first.problem.empty()) {
    REQUIRE_MESSAGE(!is_ci(), "CI must not skip Vulkan: ", first.problem);
    MESSAGE("skipped: ", first.problem);
    return nullptr;
  }
  return std::make_unique<VulkanProgram>(enables_int64);
}

VulkanProgram::VulkanProgram(bool enables_int64) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  require(api().create_instance(&request, nullptr, &instance_));
  physical_ =
      runtime::vulkan::enumerate<VkPhysicalDevice>(api().enumerate_physical_devices, instance_)[0];
  create_device(enables_int64);
  create_buffer();

  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  require(api().create_command_pool(device_, &pool, nullptr, &pool_));
  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool_,
                                        .commandBufferCount = 1};
  require(api().allocate_command_buffers(device_, &one, &commands_));
}

VulkanProgram::~VulkanProgram() {
  api().destroy_command_pool(device_, pool_, nullptr);
  api().destroy_buffer(device_, buffer_, nullptr);
  api().free_memory(device_, memory_, nullptr);
  api().destroy_device(device_, nullptr);
  const PFN_vkDestroyInstance destroy_instance = runtime::vulkan::Api::find("vkDestroyInstance");
  destroy_instance(instance_, nullptr);
}

/// With no more than is needed, so that narrow types are emulated.
void VulkanProgram::create_device(bool enables_int64) {
  static const float priority = 1;
  static const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
  features_.shaderInt64 = enables_int64 ? VK_TRUE : VK_FALSE;
  addresses_ = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                .bufferDeviceAddress = VK_TRUE};
  made_ = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
           .pNext = &addresses_,
           .queueCreateInfoCount = 1,
           .pQueueCreateInfos = &queue,
           .pEnabledFeatures = &features_};
  require(api().create_device(physical_, &made_, nullptr, &device_));
  api().get_device_queue(device_, 0, 0, &queue_);
}

void VulkanProgram::create_buffer() {
  const VkBufferCreateInfo request{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = buffer_bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  require(api().create_buffer(device_, &request, nullptr, &buffer_));
  VkMemoryRequirements needs{};
  api().get_buffer_memory_requirements(device_, buffer_, &needs);
  VkPhysicalDeviceMemoryProperties types{};
  api().get_memory_properties(physical_, &types);
  u32 type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (types.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0) {
    ++type;
  }
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                    type};
  require(api().allocate_memory(device_, &memory, nullptr, &memory_));
  require(api().bind_buffer_memory(device_, buffer_, memory_, 0));
  require(api().map_memory(device_, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_));
  std::memset(mapped_, 0, buffer_bytes);
}

void VulkanProgram::record(const std::function<void(const variate_host&)>& work) const {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  require(api().begin_command_buffer(commands_, &begin));
  work({.commands = commands_});
  require(api().end_command_buffer(commands_));
}

void VulkanProgram::submit() const {
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands_};
  require(api().queue_submit(queue_, 1, &batch, VK_NULL_HANDLE));
  const PFN_vkQueueWaitIdle wait = runtime::vulkan::Api::find("vkQueueWaitIdle");
  require(wait(queue_));
}

}  // namespace variate::test
