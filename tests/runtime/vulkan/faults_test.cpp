// A driver's failures, each put in the place of one call.

#include <doctest/doctest.h>

#include "tests/runtime/counter.hpp"
#include "tests/runtime/replaced.hpp"
#include "tests/runtime/vulkan/vulkan_device.hpp"
#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/backends/vulkan/adapter.hpp"
#include "variate/runtime/backends/vulkan/memory.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/core/address_space.hpp"

namespace variate::test {
namespace {

using doctest::Contains;
using runtime::vulkan::api;

TEST_CASE("vulkan faults: a full device and a failed compile are errors that leave it usable") {
  const std::optional<Device> device = vulkan_device();
  if (!device) {
    return;
  }
  const Buffer<u32> x = device->upload(std::vector<u32>{0});
  const Kernel kernel = counter(1);
  {
    const Replaced full(api().allocate_memory, giving<VK_ERROR_OUT_OF_DEVICE_MEMORY>);
    CHECK_THROWS_WITH_AS(device->empty<u32>(9), Contains("the device is out of memory"), Error);
  }
  {
    const Replaced failing(api().create_compute_pipelines, giving<VK_ERROR_UNKNOWN>);
    CHECK_THROWS_WITH_AS(device->launch(kernel, 1, x), Contains("could not compile a kernel"),
                         Error);
  }
  {
    const Replaced full(api().queue_submit, giving<VK_ERROR_OUT_OF_HOST_MEMORY>);
    CHECK_THROWS_WITH_AS(device->launch(kernel, 1, x), Contains("the host is out of memory"),
                         Error);
  }
  device->launch(kernel, 1, x);
  CHECK(x.read()[0] == 1);
}

/// The first adapter, as if its driver had one mode for all widths, and for f64 only if asked.
template <VkBool32 has_modes_for_f64>
runtime::vulkan::Adapter adapter_with_tied_modes() {
  static const auto usual = api().get_properties2;
  const Replaced tied(
      api().get_properties2, [](VkPhysicalDevice handle, VkPhysicalDeviceProperties2* all) {
        usual(handle, all);
        auto& v12 = *static_cast<VkPhysicalDeviceVulkan12Properties*>(
            static_cast<VkPhysicalDeviceVulkan11Properties*>(all->pNext)->pNext);
        v12.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
        v12.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
        v12.shaderRoundingModeRTEFloat32 = v12.shaderDenormPreserveFloat32 = VK_TRUE;
        v12.shaderRoundingModeRTEFloat64 = v12.shaderDenormPreserveFloat64 = has_modes_for_f64;
      });
  return runtime::vulkan::find_adapters().front();
}

TEST_CASE("vulkan faults: float modes that are not independent are asked for all widths or none") {
  const std::optional<Device> device = vulkan_device();
  if (!device || !device->info().has_f64) {
    return;
  }
  const runtime::vulkan::Adapter both = adapter_with_tied_modes<VK_TRUE>();
  for (const auto& controls : {both.controls_f32, both.controls_f64}) {
    CHECK(controls.round_to_even);
    CHECK(controls.preserve_subnormals);
  }
  const runtime::vulkan::Adapter one = adapter_with_tied_modes<VK_FALSE>();
  CHECK_FALSE(one.controls_f32.round_to_even);
  CHECK_FALSE(one.controls_f32.preserve_subnormals);
}

TEST_CASE("vulkan faults: a lost device is an error, its objects can be dropped, and others work") {
  const std::optional<Device> other = vulkan_device();
  if (!other) {
    return;
  }
  std::optional<Device> device(runtime::make_vulkan(0));
  std::optional<Buffer<u32>> x = device->upload(std::vector<u32>{0});
  std::optional<Kernel> kernel = counter(1);
  device->launch(*kernel, 1, *x);
  {
    static const PFN_vkWaitForFences wait = api().wait_for_fences;
    const Replaced lost_in_wait(api().wait_for_fences, [](auto... arguments) {
      wait(arguments...);
      return VK_ERROR_DEVICE_LOST;
    });
    const Replaced lost_in_submit(api().queue_submit, giving<VK_ERROR_DEVICE_LOST>);
    CHECK_THROWS_WITH_AS(device->synchronize(), Contains("the device is lost"), Error);
    CHECK_THROWS_WITH_AS(device->launch(*kernel, 1, *x), Contains("the device is lost"), Error);
    CHECK_THROWS_WITH_AS(x->read(), Contains("the device is lost"), Error);
    kernel.reset();
    x.reset();
    device.reset();
  }
  CHECK(is_usable(*other));
}

TEST_CASE("vulkan faults: a listing that fails halfway is the device's problem") {
  if (vulkan_device()) {
    const Replaced failing(api().enumerate_physical_devices,
                           [](VkInstance /*instance*/, u32* count, VkPhysicalDevice* devices) {
                             *count = 1;
                             return devices == nullptr ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
                           });
    CHECK(runtime::list_devices("vulkan").front().problem.c_str() ==
          Contains("could not list its devices"));
  }
}

TEST_CASE("vulkan: a host's buffer may lie in the upper half of the address space") {
  if (const std::optional<Device> device = vulkan_device()) {
    for (const u64 address : {u64{0x100000000}, u64{0xffff800100000040}}) {
      const AnyBuffer buffer = runtime::buffer_at(*device, address, DType::f64, 9);
      CHECK(runtime::address_of(buffer.argument()) == address);
    }
    CHECK_THROWS_AS(runtime::buffer_at(*device, ~u64{63}, DType::f64, 9), InputError);
  }
}

}  // namespace
}  // namespace variate::test
