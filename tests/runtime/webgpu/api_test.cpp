// Our declarations of wgpu-native's interface, against its own headers.

#include "variate/runtime/backends/webgpu/api.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/webgpu/tools.hpp"

namespace variate::runtime::webgpu {
namespace {

/// Source that compiles only if the headers agree.
class Claims {
 public:
  template <class Number>
  void value(std::string_view expression, Number ours) {
    text_ +=
        fmt::format("static_assert(({0}) == {1}, \"{0}\");\n", expression, static_cast<u64>(ours));
  }

  template <class Ours>
  void structure(const std::string& name) {
    structure_ = "WGPU" + name;
    value(fmt::format("sizeof({})", structure_), sizeof(Ours));
  }

  /// Of the structure last named.
  template <class Ours, class Field>
  void field(std::string_view name, Field Ours::* member) {
    const Ours ours{};
    const auto bytes = std::as_bytes(std::span(&(ours.*member), 1));
    value(fmt::format("offsetof({}, {})", structure_, name),
          bytes.data() - std::as_bytes(std::span(&ours, 1)).data());
    value(fmt::format("sizeof((({}*)0)->{})", structure_, name), bytes.size());
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "#include <wgpu.h>\n";
  std::string structure_;
};

void claim_constants(Claims& claims) {
  claims.value("WGPUAdapterType_DiscreteGPU", AdapterType::discrete_gpu);
  claims.value("WGPUAdapterType_CPU", AdapterType::cpu);
  claims.value("WGPUBufferBindingType_Uniform", BindingType::uniform);
  claims.value("WGPUBufferBindingType_Storage", BindingType::storage);
  claims.value("WGPUBufferBindingType_ReadOnlyStorage", BindingType::read_only_storage);
  claims.value("WGPUErrorType_OutOfMemory", ErrorType::out_of_memory);
  claims.value("WGPUStatus_Success", success);
  claims.value("WGPUMapAsyncStatus_Success", success);
  claims.value("WGPURequestDeviceStatus_Success", success);
  claims.value("WGPUCallbackMode_AllowSpontaneous", allow_spontaneous);
  claims.value("WGPUSType_ShaderSourceWGSL", wgsl_source);
  claims.value("WGPUSType_InstanceExtras", instance_extras);
  claims.value("WGPUInstanceBackend_Primary", primary_backends);
  claims.value("WGPUInstanceFlag_DiscardHalLabels", discard_labels);
  claims.value("WGPUShaderStage_Compute", compute_stage);
  claims.value("WGPUMapMode_Read", map_to_read);
  claims.value("WGPUBufferUsage_MapRead", usage::map_read);
  claims.value("WGPUBufferUsage_CopySrc", usage::copy_source);
  claims.value("WGPUBufferUsage_CopyDst", usage::copy_target);
  claims.value("WGPUBufferUsage_Uniform", usage::uniform);
  claims.value("WGPUBufferUsage_Storage", usage::storage);
}

void claim_devices(Claims& claims) {
  claims.structure<InstanceDescriptor>("InstanceDescriptor");
  claims.structure<InstanceExtras>("InstanceExtras");
  claims.field("backends", &InstanceExtras::backends);
  claims.field("flags", &InstanceExtras::flags);
  claims.structure<AdapterInfo>("AdapterInfo");
  claims.field("device", &AdapterInfo::device);
  claims.field("description", &AdapterInfo::description);
  claims.field("adapterType", &AdapterInfo::type);
  claims.structure<Limits>("Limits");
  claims.field("maxBindingsPerBindGroup", &Limits::bindings_per_group);
  claims.field("maxStorageBuffersPerShaderStage", &Limits::storage_buffers);
  claims.field("maxStorageBufferBindingSize", &Limits::storage_binding_bytes);
  claims.field("minStorageBufferOffsetAlignment", &Limits::storage_alignment);
  claims.field("maxBufferSize", &Limits::buffer_bytes);
  claims.field("maxComputeWorkgroupStorageSize", &Limits::shared_bytes);
  claims.field("maxComputeInvocationsPerWorkgroup", &Limits::workgroup_size);
  claims.structure<DeviceDescriptor>("DeviceDescriptor");
  claims.field("requiredLimits", &DeviceDescriptor::limits);
  claims.field("deviceLostCallbackInfo", &DeviceDescriptor::on_loss);
  claims.field("uncapturedErrorCallbackInfo", &DeviceDescriptor::on_error);
  claims.structure<OnError>("UncapturedErrorCallbackInfo");
  claims.field("userdata1", &OnError::user);
  claims.structure<OnDevice>("RequestDeviceCallbackInfo");
  claims.structure<OnMap>("BufferMapCallbackInfo");
  claims.field("userdata1", &OnMap::user);
}

void claim_kernels(Claims& claims) {
  claims.structure<BufferDescriptor>("BufferDescriptor");
  claims.field("usage", &BufferDescriptor::usage);
  claims.field("size", &BufferDescriptor::size);
  claims.structure<ShaderDescriptor>("ShaderModuleDescriptor");
  claims.structure<ShaderSource>("ShaderSourceWGSL");
  claims.field("code", &ShaderSource::code);
  claims.structure<LayoutEntry>("BindGroupLayoutEntry");
  claims.field("visibility", &LayoutEntry::visibility);
  claims.field("buffer.type", &LayoutEntry::type);
  claims.structure<ListDescriptor<LayoutEntry>>("BindGroupLayoutDescriptor");
  claims.field("entryCount", &ListDescriptor<LayoutEntry>::count);
  claims.structure<ListDescriptor<Handle>>("PipelineLayoutDescriptor");
  claims.field("bindGroupLayoutCount", &ListDescriptor<Handle>::count);
  claims.structure<PipelineDescriptor>("ComputePipelineDescriptor");
  claims.field("compute.module", &PipelineDescriptor::shader);
  claims.field("compute.entryPoint", &PipelineDescriptor::entry_point);
  claims.structure<GroupEntry>("BindGroupEntry");
  claims.field("offset", &GroupEntry::offset);
  claims.field("size", &GroupEntry::size);
  claims.structure<GroupDescriptor>("BindGroupDescriptor");
  claims.field("entryCount", &GroupDescriptor::count);
}

TEST_CASE("webgpu: the declarations agree with the headers beside the library") {
  if (!test::webgpu_device()) {
    return;
  }
  Dl_info library{};
  REQUIRE(dladdr(reinterpret_cast<void*>(api().poll), &library) != 0);
  const auto headers = std::filesystem::path(library.dli_fname).parent_path() / "../include";
  if (!exists(headers / "webgpu.h") || !exists(headers / "wgpu.h")) {
    test::report_missing("WebGPU's headers", "install conda-forge's webgpu-headers");
    return;
  }
  Claims claims;
  claim_constants(claims);
  claim_devices(claims);
  claim_kernels(claims);
  const test::ScratchFolder folder;
  const std::string command = fmt::format("c++ -fsyntax-only -I'{}' '{}'", headers.string(),
                                          folder.write("claims.cpp", claims.text()));
  CHECK(std::system(command.c_str()) == 0);
}

}  // namespace
}  // namespace variate::runtime::webgpu
