#include "variate/runtime/inspect/bundle.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/hip/hip.hpp"
#include "variate/codegen/llvm/emit.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/compile/bundle/bundled_kernel.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"
#include "variate/runtime/inspect/recording.hpp"

namespace variate {
namespace {

using namespace runtime;

/// The entry point, the slots and the binary.
BundledKernel on_gpu(const codegen::KernelSource& source, const Binary& binary) {
  return {.entry_point = source.entry_point, .slots = to_letters(source.slots), .binary = *binary};
}

BundledKernel compile_for_cuda(const ir::Program& program, std::string_view architecture) {
  const codegen::KernelSource source = cuda_source(program);
  return on_gpu(source, nvrtc::compile_to_cubin(nvrtc_job(program, source.text, architecture)));
}

BundledKernel compile_for_hip(const ir::Program& program, std::string_view architecture) {
  return on_gpu(codegen::print_hip(program), compile_hip(program, architecture));
}

BundledKernel compile_for_cpu(const ir::Program& program, std::string_view architecture) {
  const std::string source = emit_llvm(program, architecture);
  return {.entry_point = codegen::llvm::kernel_symbol,
          .binary = *compile_to_object(program.name(), source, cpu_architecture(architecture))};
}

struct Vendor {
  std::string_view prefix;
  DeviceKind kind;
  BundledKernel (*compile)(const ir::Program& program, std::string_view architecture);
};

constexpr std::array vendors = {Vendor{"sm_", DeviceKind::gpu, compile_for_cuda},
                                Vendor{"gfx", DeviceKind::gpu, compile_for_hip},
                                Vendor{"x86-64", DeviceKind::cpu, compile_for_cpu}};

const Vendor& vendor_of(std::string_view architecture) {
  for (const Vendor& vendor : vendors) {
    if (architecture.starts_with(vendor.prefix)) {
      return vendor;
    }
  }
  throw InputError(fmt::format(
      "a bundle cannot be for {}; name an architecture such as sm_90, gfx942 or x86-64-v3",
      in_quotes(architecture)));
}

}  // namespace

void Bundle::add(const Kernel& kernel, std::string_view architecture) {
  const ir::DefaultFloatMode float_mode;
  const ir::Program& program = kernel.program_for_device();
  BundledKernel added = vendor_of(architecture).compile(program, architecture);
  added.name = program.name();
  added.architecture = architecture;
  added.ir_hash = ir_hash_of(program);
  added.label = program.label;
  added.interface = interface_of(program);
  const auto is_same = [&](const std::shared_ptr<const BundledKernel>& old) {
    return old->architecture == added.architecture && old->ir_hash == added.ir_hash &&
           old->label == added.label;
  };
  if (std::ranges::none_of(kernels_, is_same)) {
    kernels_.push_back(std::make_shared<const BundledKernel>(std::move(added)));
  }
}

void Bundle::add(const std::function<void(const Device&)>& work, std::string_view architecture) {
  const Recording recording = record(vendor_of(architecture).kind, work);
  for (const Kernel& kernel : recording.kernels) {
    add(kernel, architecture);
  }
}

std::vector<Bundle::Entry> Bundle::entries() const {
  std::vector<Entry> all;
  all.reserve(kernels_.size());
  for (const auto& kernel : kernels_) {
    all.push_back({kernel->name, kernel->architecture, kernel->binary.size()});
  }
  return all;
}

}  // namespace variate
