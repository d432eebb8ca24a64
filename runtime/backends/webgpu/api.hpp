#pragma once

#include <cstddef>
#include <string_view>

#include "variate/ir/core/type.hpp"
#include "variate/runtime/support/home_process.hpp"
#include "variate/runtime/support/shared_library.hpp"

/// The part of wgpu-native 27's C interface that we use. Debian has no package of its headers, so
/// it is declared here, and tests compare it with webgpu.h and wgpu.h.
namespace variate::runtime::webgpu {

/// Stands for every kind of handle. The library counts references to each.
using Handle = void*;

struct StringView {
  const char* data = nullptr;
  std::size_t length = 0;
};

enum class AdapterType : u32 { discrete_gpu = 1, integrated_gpu, cpu, unknown };
enum class BindingType : u32 { uniform = 2, storage, read_only_storage };
enum class ErrorType : u32 { validation = 2, out_of_memory };

inline constexpr u32 success = 1;
inline constexpr u32 allow_spontaneous = 3;
inline constexpr u32 wgsl_source = 2;
inline constexpr u32 instance_extras = 0x30006;
inline constexpr u64 primary_backends = 0x2d;
inline constexpr u64 discard_labels = 4;
inline constexpr u64 compute_stage = 4;
inline constexpr u64 map_to_read = 1;

namespace usage {
inline constexpr u64 map_read = 0x1;
inline constexpr u64 copy_source = 0x4;
inline constexpr u64 copy_target = 0x8;
inline constexpr u64 uniform = 0x40;
inline constexpr u64 storage = 0x80;
}  // namespace usage

struct Chain {
  const void* next = nullptr;
  u32 type = 0;
};

template <class Function>
struct CallbackInfo {
  const void* next = nullptr;
  u32 mode = allow_spontaneous;
  Function* callback = nullptr;
  void* user = nullptr;
  void* unused = nullptr;
};

using OnDevice = CallbackInfo<void(u32 status, Handle device, StringView, void*, void*)>;
using OnMap = CallbackInfo<void(u32 status, StringView, void*, void*)>;
using OnLoss = CallbackInfo<void(const Handle* device, u32 reason, StringView, void*, void*)>;

struct OnError {
  const void* next = nullptr;
  void (*callback)(const Handle* device, ErrorType, StringView, void*, void*) = nullptr;
  void* user = nullptr;
  void* unused = nullptr;
};

struct InstanceExtras {
  Chain chain = {.type = instance_extras};
  u64 backends = 0;
  u64 flags = 0;
  std::array<u64, 7> unused = {};
};

struct InstanceDescriptor {
  const void* next = nullptr;
  std::array<u64, 3> unused = {};
};

struct AdapterInfo {
  void* next = nullptr;
  StringView vendor;
  StringView architecture;
  StringView device;
  StringView description;
  u32 backend = 0;
  AdapterType type = AdapterType::unknown;
  std::array<u32, 2> ids = {};
};

struct Limits {
  void* next = nullptr;
  std::array<u32, 6> textures_and_groups = {};
  u32 bindings_per_group = 0;
  std::array<u32, 4> dynamic_and_sampled = {};
  u32 storage_buffers = 0;
  std::array<u32, 2> other_bindings = {};
  u64 uniform_binding_bytes = 0;
  u64 storage_binding_bytes = 0;
  u32 uniform_alignment = 0;
  u32 storage_alignment = 0;
  u32 vertex_buffers = 0;
  u64 buffer_bytes = 0;
  std::array<u32, 5> rendering = {};
  u32 shared_bytes = 0;
  u32 workgroup_size = 0;
  std::array<u32, 3> workgroup_shape = {};
  u32 workgroups_per_axis = 0;
};

/// A feature of wgpu's own.
inline constexpr u32 shader_int64 = 0x00030026;

struct DeviceDescriptor {
  const void* next = nullptr;
  StringView label;
  std::size_t feature_count = 0;
  const u32* features = nullptr;
  const Limits* limits = nullptr;
  std::array<u64, 3> queue = {};
  OnLoss on_loss;
  OnError on_error;
};

struct BufferDescriptor {
  const void* next = nullptr;
  StringView label;
  u64 usage = 0;
  u64 size = 0;
  u32 is_mapped = 0;
};

struct ShaderSource {
  Chain chain = {.type = wgsl_source};
  StringView code;
};

struct ShaderDescriptor {
  const void* next = nullptr;
  StringView label;
};

struct LayoutEntry {
  const void* next = nullptr;
  u32 binding = 0;
  u64 visibility = compute_stage;
  const void* buffer_next = nullptr;
  BindingType type = BindingType::uniform;
  u32 has_dynamic_offset = 0;
  u64 least_size = 0;
  std::array<u64, 8> unused = {};
};

/// Describes a bind group's layout by its entries, or a pipeline's by those of its groups.
template <class Item>
struct ListDescriptor {
  const void* next = nullptr;
  StringView label;
  std::size_t count = 0;
  const Item* items = nullptr;
};

struct PipelineDescriptor {
  const void* next = nullptr;
  StringView label;
  Handle layout = nullptr;
  const void* stage_next = nullptr;
  Handle shader = nullptr;
  StringView entry_point;
  std::array<u64, 2> constants = {};
};

struct GroupEntry {
  const void* next = nullptr;
  u32 binding = 0;
  Handle buffer = nullptr;
  u64 offset = 0;
  u64 size = 0;
  std::array<Handle, 2> unused = {};
};

struct GroupDescriptor {
  const void* next = nullptr;
  StringView label;
  Handle layout = nullptr;
  std::size_t count = 0;
  const GroupEntry* entries = nullptr;
};

struct Api {
  using Release = void (*)(Handle);

  SharedLibrary library;
  HomeProcess home;

  Handle (*create_instance)(const InstanceDescriptor*) = library["wgpuCreateInstance"];
  std::size_t (*enumerate_adapters)(Handle instance, const void* options,
                                    Handle* adapters) = library["wgpuInstanceEnumerateAdapters"];
  u32 (*adapter_info)(Handle adapter, AdapterInfo*) = library["wgpuAdapterGetInfo"];
  void (*free_adapter_info)(AdapterInfo) = library["wgpuAdapterInfoFreeMembers"];
  u32 (*adapter_limits)(Handle adapter, Limits*) = library["wgpuAdapterGetLimits"];
  u32 (*adapter_has_feature)(Handle adapter, u32 feature) = library["wgpuAdapterHasFeature"];
  u64 (*request_device)(Handle adapter, const DeviceDescriptor*,
                        OnDevice) = library["wgpuAdapterRequestDevice"];
  Handle (*get_queue)(Handle device) = library["wgpuDeviceGetQueue"];
  u32 (*poll)(Handle device, u32 wait, const u64* submission) = library["wgpuDevicePoll"];

  Handle (*create_buffer)(Handle device,
                          const BufferDescriptor*) = library["wgpuDeviceCreateBuffer"];
  u64 (*map)(Handle buffer, u64 mode, std::size_t offset, std::size_t size,
             OnMap) = library["wgpuBufferMapAsync"];
  const void* (*mapped_range)(Handle buffer, std::size_t offset,
                              std::size_t size) = library["wgpuBufferGetConstMappedRange"];
  void (*unmap)(Handle buffer) = library["wgpuBufferUnmap"];
  void (*write_buffer)(Handle queue, Handle buffer, u64 offset, const void* data,
                       std::size_t size) = library["wgpuQueueWriteBuffer"];

  Handle (*create_shader)(Handle device,
                          const ShaderDescriptor*) = library["wgpuDeviceCreateShaderModule"];
  Handle (*create_group_layout)(Handle device, const ListDescriptor<LayoutEntry>*) =
      library["wgpuDeviceCreateBindGroupLayout"];
  Handle (*create_pipeline_layout)(Handle device, const ListDescriptor<Handle>*) =
      library["wgpuDeviceCreatePipelineLayout"];
  Handle (*create_pipeline)(Handle device,
                            const PipelineDescriptor*) = library["wgpuDeviceCreateComputePipeline"];
  Handle (*create_group)(Handle device,
                         const GroupDescriptor*) = library["wgpuDeviceCreateBindGroup"];

  Handle (*create_encoder)(Handle device,
                           const void* descriptor) = library["wgpuDeviceCreateCommandEncoder"];
  void (*copy)(Handle encoder, Handle from, u64 from_offset, Handle to, u64 to_offset,
               u64 size) = library["wgpuCommandEncoderCopyBufferToBuffer"];
  Handle (*begin_pass)(Handle encoder,
                       const void* descriptor) = library["wgpuCommandEncoderBeginComputePass"];
  void (*set_pipeline)(Handle pass, Handle pipeline) = library["wgpuComputePassEncoderSetPipeline"];
  void (*set_group)(Handle pass, u32 index, Handle group, std::size_t count,
                    const u32* offsets) = library["wgpuComputePassEncoderSetBindGroup"];
  void (*dispatch)(Handle pass, u32 x, u32 y,
                   u32 z) = library["wgpuComputePassEncoderDispatchWorkgroups"];
  void (*end_pass)(Handle pass) = library["wgpuComputePassEncoderEnd"];
  Handle (*finish)(Handle encoder, const void* descriptor) = library["wgpuCommandEncoderFinish"];
  u64 (*submit)(Handle queue, std::size_t count,
                const Handle* commands) = library["wgpuQueueSubmitForIndex"];

  Release release_buffer = library["wgpuBufferRelease"];
  Release release_shader = library["wgpuShaderModuleRelease"];
  Release release_group_layout = library["wgpuBindGroupLayoutRelease"];
  Release release_pipeline_layout = library["wgpuPipelineLayoutRelease"];
  Release release_pipeline = library["wgpuComputePipelineRelease"];
  Release release_group = library["wgpuBindGroupRelease"];
  Release release_encoder = library["wgpuCommandEncoderRelease"];
  Release release_pass = library["wgpuComputePassEncoderRelease"];
  Release release_commands = library["wgpuCommandBufferRelease"];
};

/// Loads the library on first use. Throws an Error that says how to get it.
const Api& api();

inline StringView view(std::string_view text) {
  return {text.data(), text.size()};
}

/// The library's text on one line.
std::string to_line(StringView text);

}  // namespace variate::runtime::webgpu
