#include "variate/runtime/inspect/stats.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "variate/codegen/cuda/cuda.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"
#include "variate/runtime/compile/hip/hiprtc.hpp"
#include "variate/runtime/support/elf.hpp"

namespace variate::runtime {
namespace {

constexpr std::string_view digits = "0123456789";

u64 number_at(std::string_view text) {
  u64 number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The sum of the numbers that stand just before `label`.
u64 sum_before(std::string_view text, std::string_view label) {
  u64 sum = 0;
  for (auto at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
    sum += number_at(text.substr(text.find_last_not_of(digits, at - 1) + 1));
  }
  return sum;
}

/// A kernel's own symbol spans the routines that a GPU's compiler puts after it.
u64 code_bytes(std::string_view binary) {
  u64 bytes = 0;
  for (const Elf::Symbol& function : Elf(binary).functions()) {
    bytes = std::max<u64>(bytes, function.entry.st_size);
  }
  return bytes;
}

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

/// %xmm3, %ymm3 and %zmm3 are one.
u64 vector_registers(std::string_view assembly) {
  std::set<u64> named;
  for (auto at = assembly.find("mm"); at != std::string_view::npos;
       at = assembly.find("mm", at + 1)) {
    if (at >= 2 && assembly[at - 2] == '%') {
      named.insert(number_at(assembly.substr(at + 2)));
    }
  }
  return named.size();
}

}  // namespace

KernelStats cuda_stats(const ir::Program& program, std::string_view architecture) {
  const std::string source = codegen::print_cuda(program).text;
  const nvrtc::Job job = nvrtc_job(program, source, architecture);
  const nvrtc::Report report = nvrtc::compile_with_report(job);
  return {.compiler = report.compiler,
          .architecture = job.architecture,
          .registers = sum_before(report.log, " registers"),
          .spill_bytes = sum_before(report.log, " bytes spill stores"),
          .code_bytes = code_bytes(report.cubin)};
}

KernelStats hip_stats(const ir::Program& program, std::string_view architecture) {
  const Binary object = compile_hip(program, architecture);
  return {
      .compiler = hiprtc::identity(),
      .architecture = std::string(architecture.empty() ? default_hip_architecture : architecture),
      .registers = metadata_number(*object, ".vgpr_count"),
      .spill_bytes = sizeof(u32) * metadata_number(*object, ".vgpr_spill_count"),
      .code_bytes = code_bytes(*object)};
}

KernelStats cpu_stats(const ir::Program& program, std::string_view architecture) {
  const CpuArchitecture cpu = cpu_architecture(architecture);
  const std::string source = emit_llvm(program, architecture);
  const Binary assembly = compile_to_assembly(program.name(), source, cpu);
  return {.compiler = llvm_version(),
          .architecture = cpu.name,
          .registers = vector_registers(*assembly),
          .spill_bytes = sum_before(*assembly, "-byte Spill"),
          .code_bytes = code_bytes(*compile_to_object(program.name(), source, cpu))};
}

}  // namespace variate::runtime
