#include "variate/runtime/backends/webgpu/adapters.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::webgpu {
namespace {

Adapter describe(Handle handle) {
  Adapter adapter{.handle = handle};
  AdapterInfo info;
  if (api().adapter_info(handle, &info) != success ||
      api().adapter_limits(handle, &adapter.limits) != success) {
    throw Error("a WebGPU adapter cannot describe itself; update its driver");
  }
  adapter.type = info.type;
  adapter.has_int64 = api().adapter_has_feature(handle, shader_int64) != 0;
  adapter.description = fmt::format("{}, {}", to_line(info.device), to_line(info.description));
  api().free_adapter_info(info);
  return adapter;
}

/// OpenGL is left out: it would list each GPU again, with weaker compute shaders.
std::vector<Adapter> find_adapters() {
  const InstanceExtras extras{.backends = primary_backends, .flags = discard_labels};
  const InstanceDescriptor descriptor{.next = &extras};
  Handle instance = api().create_instance(&descriptor);
  std::vector<Handle> handles(api().enumerate_adapters(instance, nullptr, nullptr));
  api().enumerate_adapters(instance, nullptr, handles.data());

  std::vector<Adapter> found;
  for (Handle handle : handles) {
    const Adapter adapter = describe(handle);
    found.insert(std::ranges::upper_bound(found, adapter.type, {}, &Adapter::type), adapter);
  }
  return found;
}

}  // namespace

std::span<const Adapter> adapters() {
  static const auto& found = *new std::vector<Adapter>(find_adapters());
  if (found.empty()) {
    throw Error("WebGPU finds no adapter; " +
                after_raising_memory(
                    "install libvulkan1 and your GPU's Vulkan driver, or mesa-vulkan-drivers"));
  }
  return found;
}

}  // namespace variate::runtime::webgpu
