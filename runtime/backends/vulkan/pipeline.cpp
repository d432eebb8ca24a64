#include "variate/runtime/backends/vulkan/pipeline.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/compile/cache/cache.hpp"

namespace variate::runtime::vulkan {
namespace {

CompileRequest request_for(const Adapter& adapter, std::string_view name, std::string_view spirv) {
  const VkPhysicalDeviceProperties& device = adapter.properties;
  return {.name = name,
          .source = spirv,
          .compiler = adapter.info.architecture,
          .options = {fmt::format("{:02x}", fmt::join(device.pipelineCacheUUID, ""))},
          .architecture = fmt::format("{:x}:{:x}", device.vendorID, device.deviceID),
          .extension = "spv"};
}

}  // namespace

Pipeline::Pipeline(Context& context, std::string_view name, std::string_view spirv)
    : context_(context),
      layout_(context.device(), api().destroy_pipeline_layout),
      pipeline_(context.device(), api().destroy_pipeline) {
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = codegen::spirv::max_pushed_slots * sizeof(u64)};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &range};
  check(api().create_pipeline_layout(context.device(), &layout, nullptr, &layout_.handle),
        "load a kernel");

  const Binary saved = compile_cached(request_for(context.adapter(), name, spirv),
                                      [&] { return create(spirv, {}); });
  if (pipeline_.handle == VK_NULL_HANDLE) {
    create(spirv, *saved);
  }
}

std::string Pipeline::create(std::string_view spirv, std::string_view saved) {
  // A driver folds constants with the host's arithmetic.
  const ir::DefaultFloatMode float_mode;
  VkDevice device = context_.device();

  std::vector<u32> words(spirv.size() / sizeof(u32));
  std::memcpy(words.data(), spirv.data(), spirv.size());
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size(),
                                      .pCode = words.data()};
  Owned module(device, api().destroy_shader_module);
  check(api().create_shader_module(device, &code, nullptr, &module.handle), "load a kernel");

  const VkPipelineCacheCreateInfo start{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                        .initialDataSize = saved.size(),
                                        .pInitialData = saved.data()};
  Owned cache(device, api().destroy_pipeline_cache);
  check(api().create_pipeline_cache(device, &start, nullptr, &cache.handle), "load a kernel");

  const VkComputePipelineCreateInfo request{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.handle,
                .pName = "main"},
      .layout = layout_.handle};
  check(
      api().create_compute_pipelines(device, cache.handle, 1, &request, nullptr, &pipeline_.handle),
      "compile a kernel");

  std::size_t size = 0;
  check(api().get_pipeline_cache_data(device, cache.handle, &size, nullptr), "save a kernel");
  std::string data(size, '\0');
  check(api().get_pipeline_cache_data(device, cache.handle, &size, data.data()), "save a kernel");
  data.resize(size);
  return data;
}

void Pipeline::record(VkCommandBuffer commands, u64 workgroups, std::span<u64> pushed) const {
  const u64 most = context_.adapter().properties.limits.maxComputeWorkGroupCount[0];
  api().cmd_bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.handle);
  for (u64 first = 0; first < workgroups; first += most) {
    pushed.front() = first;
    api().cmd_push_constants(commands, layout_.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             static_cast<u32>(pushed.size_bytes()), pushed.data());
    api().cmd_dispatch(commands, static_cast<u32>(std::min(most, workgroups - first)), 1, 1);
  }
}

}  // namespace variate::runtime::vulkan
