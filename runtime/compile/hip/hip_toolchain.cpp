#include "variate/runtime/compile/hip/hip_toolchain.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "variate/codegen/hip/hip.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/hip/hiprtc.hpp"
#include "variate/runtime/compile/toolchain/line_info.hpp"

namespace variate::runtime::hip {
namespace {

using codegen::print_hip;

/// A code object's metadata is MessagePack, in which a number up to 127 is one byte, and a larger
/// one is 0xcc or 0xcd and then one or two bytes.
u64 metadata_number(std::string_view code_object, std::string_view key) {
  const std::size_t at = code_object.find(key);
  if (at == std::string_view::npos) {
    throw Error(fmt::format("hiprtc's code object does not tell its {}; update ROCm", key));
  }
  const auto byte = [&](std::size_t k) {
    return static_cast<u8>(code_object.at(at + key.size() + k));
  };
  switch (byte(0)) {
    case 0xcc: return byte(1);
    case 0xcd: return 256 * byte(1) + byte(2);
    default: return byte(0);
  }
}

class HipToolchain final : public GpuToolchain {
 public:
  constexpr HipToolchain() : GpuToolchain("HIP", "gfx90a") {}

  std::string emit(const TargetRequest& request, ir::Tags tags) const override {
    if (request.stage == Stage::source) {
      return print_hip(request.program, tags).text;
    }
    const std::string source = print_hip(request.program).text;
    const RtcJob job = job_for(request, source);
    return hiprtc::comgr().disassemble(*compile_job(job), job.architecture);
  }

  std::string emit_with_line_info(const TargetRequest& request) const override {
    if (request.stage == Stage::compiled) {
      throw InputError("the target amdgcn has no line information; ask for it in hip");
    }
    return with_line_directives(listing(request));
  }

  Package package(const TargetRequest& request, const std::string& /*stem*/) const override {
    const codegen::KernelSource source = print_hip(request.program);
    const RtcJob job = job_for(request, source.text);
    Package made = layout_of(request.program, source);
    made.append({.holds = "first_workgroup", .bytes = sizeof(u32)}, sizeof(u32));
    made.files = {{".hip", source.text}};
    if (request.stage == Stage::compiled || !request.architecture.empty()) {
      made.files.push_back({".hsaco", *compile_job(job)});
      made.architecture = job.architecture;
    }
    made.compiler_flags = {"-fno-strict-aliasing"};
    if (!job.fast_math) {
      made.compiler_flags.emplace_back("-ffp-contract=off");
    }
    return made;
  }

  std::optional<KernelStats> stats(const TargetRequest& request) const override {
    const std::string source = print_hip(request.program).text;
    const RtcJob job = job_for(request, source);
    const Binary object = compile_job(job);
    return KernelStats{.compiler = hiprtc::identity(),
                       .architecture = job.architecture,
                       .registers = metadata_number(*object, ".vgpr_count"),
                       .spill_bytes = sizeof(u32) * metadata_number(*object, ".vgpr_spill_count"),
                       .code_bytes = code_bytes(*object)};
  }

 private:
  codegen::KernelSource print_for_device(const ir::Program& program) const override {
    return print_hip(program);
  }

  Binary compile_job(const RtcJob& job) const override { return hiprtc::compile(job); }
};

}  // namespace

const GpuToolchain& toolchain() {
  static constexpr HipToolchain only;
  return only;
}

std::string architecture_for(const std::string& device) {
  // Code runs on a device if each feature that it names is set as the device's is, in any order.
  const std::size_t first = std::min(device.find(':'), device.size());
  const std::size_t second = std::min(device.find(':', first + 1), device.size());
  std::string processor = device.substr(0, first);
  const std::string one = device.substr(first, second - first);
  const std::string other = device.substr(second);
  const std::array runnable = {processor, processor + one, processor + other, device,
                               processor + other + one};
  if (const auto bundled = bundled_architecture(runnable, device)) {
    return *bundled;
  }
  hiprtc::comgr().check_architecture(processor);
  return processor;
}

}  // namespace variate::runtime::hip
