#include "variate/runtime/bundle.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/hip/hip.hpp"
#include "variate/ir/suggest.hpp"
#include "variate/runtime/bundle/in_use.hpp"
#include "variate/runtime/cpu/compiler.hpp"
#include "variate/runtime/cpu/cpu_backend.hpp"
#include "variate/runtime/cuda/cuda_targets.hpp"
#include "variate/runtime/hip/hip_backend.hpp"
#include "variate/runtime/recording.hpp"

namespace variate {
namespace {

using namespace runtime;

struct Compiled {
  std::string source;
  Binary binary;
};

Compiled compile_for_cuda(const ir::Program& program, std::string_view architecture) {
  const std::string source = cuda_source(program).text;
  return {source, nvrtc::compile_to_cubin(nvrtc_job(program, source, architecture))};
}

Compiled compile_for_hip(const ir::Program& program, std::string_view architecture) {
  return {codegen::print_hip(program).text, compile_hip(program, architecture)};
}

Compiled compile_for_cpu(const ir::Program& program, std::string_view architecture) {
  const std::string source = emit_llvm(program, architecture);
  return {source, compile_to_object(program.name(), source, cpu_architecture(architecture))};
}

struct Vendor {
  std::string_view prefix;
  DeviceKind kind;
  Compiled (*compile)(const ir::Program& program, std::string_view architecture);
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
  const Compiled compiled = vendor_of(architecture).compile(kernel.program(), architecture);
  Entry entry{kernel.program().name(), std::string(architecture), hash_of_source(compiled.source),
              *compiled.binary};
  const auto is_same = [&](const Entry& old) {
    return old.architecture == entry.architecture && old.source_hash == entry.source_hash;
  };
  if (std::ranges::none_of(entries_, is_same)) {
    entries_.push_back(std::move(entry));
  }
}

void Bundle::add(const std::function<void(const Device&)>& work, std::string_view architecture) {
  const Recording recording = record(vendor_of(architecture).kind, work);
  for (const Kernel& kernel : recording.kernels) {
    add(kernel, architecture);
  }
}

}  // namespace variate
