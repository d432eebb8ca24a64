#include "variate/runtime/backends/hip/hip_backend.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/hip/hip.hpp"
#include "variate/runtime/backends/hip/driver.hpp"
#include "variate/runtime/backends/stream_gpu/gpu.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/hip/disassemble.hpp"
#include "variate/runtime/compile/hip/hiprtc.hpp"

namespace variate::runtime {
namespace {

using hip::driver;
using stream_gpu::Result;

Binary code_object(const ir::Program& program, const std::string& source,
                   const std::string& architecture) {
  return hiprtc::compile({.name = program.name(),
                          .source = source,
                          .architecture = architecture,
                          .fast_math = program.math == Math::fast});
}

class HipGpu final : public stream_gpu::Gpu {
 public:
  explicit HipGpu(int ordinal) : ordinal_(ordinal) {}

  const stream_gpu::Api& api() const override { return driver(); }

  // HIP's contexts are deprecated, so the thread's device is set and set back.
  Result enter(int& previous) const noexcept override {
    const Result result = driver().get_device(&previous);
    return result == Result::success && previous != ordinal_ ? driver().set_device(ordinal_)
                                                             : result;
  }

  void leave(int previous) const noexcept override {
    if (previous != ordinal_) {
      driver().set_device(previous);
    }
  }

  /// Not by the pointer's attributes, as in CUDA: HIP cuts that size to 32 bits.
  std::optional<stream_gpu::Allocation> allocation_at(stream_gpu::Address address) const override {
    stream_gpu::Allocation whole;
    const Result result = driver().get_address_range(&whole.start, &whole.bytes, address);
    return result == Result::success ? std::optional(whole) : std::nullopt;
  }

  codegen::KernelSource print(const ir::Program& program) const override {
    return codegen::print_hip(program);
  }

  Binary compile(const ir::Program& program, const std::string& source,
                 const std::string& architecture) const override {
    return code_object(program, source, architecture);
  }

  u64 max_workgroups(int workgroup_size) const override { return 0xffffffff / workgroup_size; }

 private:
  int ordinal_;
};

int device_count() {
  driver().home.check(driver().name);
  int count = 0;
  driver().check(driver().device_get_count(&count), "count its devices");
  return count;
}

/// With the features that it runs under: "gfx90a:sramecc+:xnack-".
std::string architecture_of(int index) {
  hip::DeviceProperties properties{};
  driver().check(driver().get_device_properties(&properties, index), "describe the device");
  properties.architecture.back() = '\0';
  return properties.architecture.data();
}

/// Code runs on a device if each feature that it names is as the device's, in any order.
std::string bundled_architecture(const std::string& device) {
  const std::size_t first = std::min(device.find(':'), device.size());
  const std::size_t second = std::min(device.find(':', first + 1), device.size());
  const std::string processor = device.substr(0, first);
  const std::string one = device.substr(first, second - first);
  const std::string other = device.substr(second);
  for (const std::string& features : {std::string(), one, other, one + other, other + one}) {
    if (bundles_have(processor + features)) {
      return processor + features;
    }
  }
  refuse_architecture(device);
}

void describe_device(int index, DeviceInfo& info) {
  info.description = fmt::format(
      "{}, {} multiprocessors", stream_gpu::model_name(driver(), index),
      stream_gpu::device_attribute(driver(), index, hip::multiprocessor_count_attribute));
  const std::string architecture = architecture_of(index);
  // Code that names no feature runs whatever they are.
  info.architecture = architecture.substr(0, architecture.find(':'));
  if (is_bundle_in_use()) {
    info.architecture = bundled_architecture(architecture);
  } else {
    hiprtc::comgr().check_architecture(info.architecture);
  }
}

std::unique_ptr<stream_gpu::Gpu> open_gpu(int index) {
  return std::make_unique<HipGpu>(index);
}

constexpr stream_gpu::Vendor amd{"hip", device_count, describe_device, open_gpu};

}  // namespace

std::vector<DeviceInfo> list_hip() {
  return stream_gpu::list_devices(amd);
}

std::shared_ptr<Backend> open_hip(int index, const DeviceOptions& /*options*/) {
  return stream_gpu::open_device(amd, index);
}

Binary compile_hip(const ir::Program& program, std::string_view architecture) {
  return code_object(program, codegen::print_hip(program).text,
                     std::string(architecture.empty() ? default_hip_architecture : architecture));
}

std::string emit_hip(const ir::Program& program, std::string_view /*architecture*/, ir::Tags tags) {
  return codegen::print_hip(program, tags).text;
}

std::string emit_amdgcn(const ir::Program& program, std::string_view architecture,
                        ir::Tags /*tags*/) {
  return hip::disassemble(*compile_hip(program, architecture),
                          architecture.empty() ? default_hip_architecture : architecture);
}

}  // namespace variate::runtime
