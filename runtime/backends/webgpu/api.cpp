#include "variate/runtime/backends/webgpu/api.hpp"

#include <sstream>

#include <fmt/core.h>

#include "variate/runtime/support/library_search.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::webgpu {
namespace {

constexpr u32 major_version = 27;
constexpr std::string_view cure =
    "install version 27, as conda-forge's wgpu-native=27.0.4.0, or set VARIATE_WGPU to its path";

SharedLibrary find_library() {
  const std::string chosen = variable("VARIATE_WGPU");
  Folders folders = environment_folders();
  folders.emplace(folders.begin());
  // The structures change between versions. A build that was not told its version says 0, and only
  // the user can know what it is.
  const auto wrong_version = [&](const SharedLibrary& library) -> std::string {
    const u32 found = library.get<u32()>("wgpuGetVersion")() >> 24;
    if (found == 0) {
      return chosen.empty() ? "does not tell its version" : "";
    }
    return found == major_version ? "" : fmt::format("is version {}", found);
  };
  return {"wgpu-native",
          chosen.empty() ? files_in(folders, {"libwgpu_native.so"}) : std::vector{chosen},
          std::string(cure), wrong_version};
}

Api load() {
  const SharedLibrary library = find_library();
  Api wgpu{};
  library.bind(wgpu.create_instance, "wgpuCreateInstance");
  library.bind(wgpu.enumerate_adapters, "wgpuInstanceEnumerateAdapters");
  library.bind(wgpu.adapter_info, "wgpuAdapterGetInfo");
  library.bind(wgpu.free_adapter_info, "wgpuAdapterInfoFreeMembers");
  library.bind(wgpu.adapter_limits, "wgpuAdapterGetLimits");
  library.bind(wgpu.request_device, "wgpuAdapterRequestDevice");
  library.bind(wgpu.get_queue, "wgpuDeviceGetQueue");
  library.bind(wgpu.poll, "wgpuDevicePoll");
  library.bind(wgpu.create_buffer, "wgpuDeviceCreateBuffer");
  library.bind(wgpu.map, "wgpuBufferMapAsync");
  library.bind(wgpu.mapped_range, "wgpuBufferGetConstMappedRange");
  library.bind(wgpu.unmap, "wgpuBufferUnmap");
  library.bind(wgpu.write_buffer, "wgpuQueueWriteBuffer");
  library.bind(wgpu.create_shader, "wgpuDeviceCreateShaderModule");
  library.bind(wgpu.create_group_layout, "wgpuDeviceCreateBindGroupLayout");
  library.bind(wgpu.create_pipeline_layout, "wgpuDeviceCreatePipelineLayout");
  library.bind(wgpu.create_pipeline, "wgpuDeviceCreateComputePipeline");
  library.bind(wgpu.create_group, "wgpuDeviceCreateBindGroup");
  library.bind(wgpu.create_encoder, "wgpuDeviceCreateCommandEncoder");
  library.bind(wgpu.copy, "wgpuCommandEncoderCopyBufferToBuffer");
  library.bind(wgpu.begin_pass, "wgpuCommandEncoderBeginComputePass");
  library.bind(wgpu.set_pipeline, "wgpuComputePassEncoderSetPipeline");
  library.bind(wgpu.set_group, "wgpuComputePassEncoderSetBindGroup");
  library.bind(wgpu.dispatch, "wgpuComputePassEncoderDispatchWorkgroups");
  library.bind(wgpu.end_pass, "wgpuComputePassEncoderEnd");
  library.bind(wgpu.finish, "wgpuCommandEncoderFinish");
  library.bind(wgpu.submit, "wgpuQueueSubmitForIndex");
  library.bind(wgpu.release_buffer, "wgpuBufferRelease");
  library.bind(wgpu.release_shader, "wgpuShaderModuleRelease");
  library.bind(wgpu.release_group_layout, "wgpuBindGroupLayoutRelease");
  library.bind(wgpu.release_pipeline_layout, "wgpuPipelineLayoutRelease");
  library.bind(wgpu.release_pipeline, "wgpuComputePipelineRelease");
  library.bind(wgpu.release_group, "wgpuBindGroupRelease");
  library.bind(wgpu.release_encoder, "wgpuCommandEncoderRelease");
  library.bind(wgpu.release_pass, "wgpuComputePassEncoderRelease");
  library.bind(wgpu.release_commands, "wgpuCommandBufferRelease");
  return wgpu;
}

}  // namespace

const Api& api() {
  static Api loaded = load();  // Not const, so that a test can make a call fail.
  return loaded;
}

std::string to_line(StringView text) {
  std::istringstream words(text.data == nullptr ? "" : std::string(text.data, text.length));
  std::string line;
  for (std::string word; words >> word;) {
    line += line.empty() ? word : " " + word;
  }
  return line;
}

}  // namespace variate::runtime::webgpu
