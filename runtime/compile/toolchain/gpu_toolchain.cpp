#include "variate/runtime/compile/toolchain/gpu_toolchain.hpp"

#include <utility>

#include "variate/runtime/compile/bundle/in_use.hpp"

namespace variate::runtime {

MachineCode GpuToolchain::compile(const ir::Program& program, std::string_view architecture) const {
  const codegen::KernelSource source = print_for_device(program);
  check_slot_count(program.name(), source.slots.size(), api_, max_slots);
  return {compile_job(job_for({program, Stage::compiled, architecture}, source.text)),
          source.entry_point, source.slots};
}

MachineCode GpuToolchain::code_for(const ir::Program& program,
                                   const std::string& architecture) const {
  if (std::optional<MachineCode> bundled = find_in_bundles(program, architecture)) {
    check_slot_count(program.name(), bundled->slots.size(), api_, max_slots);
    return std::move(*bundled);
  }
  return compile(program, architecture);
}

RtcJob GpuToolchain::job_for(const TargetRequest& request, std::string_view source) const {
  return {.name = request.program.name(),
          .source = source,
          .architecture = std::string(request.architecture.empty() ? default_architecture_
                                                                   : request.architecture),
          .fast_math = request.program.math == Math::fast};
}

Package GpuToolchain::layout_of(const ir::Program& program, const codegen::KernelSource& source) {
  Package made{.entry_point = source.entry_point, .passed_as = "kernel_parameters"};
  for (const codegen::Slot& slot : source.slots) {
    const ir::Parameter& parameter = program.parameters[slot.parameter];
    const char* of_buffer = slot.is_size ? "size" : "address";
    const u64 bytes = parameter.is_buffer() ? sizeof(u64) : size_of(parameter.dtype);
    made.append({parameter.is_buffer() ? of_buffer : "value", slot.parameter, bytes}, bytes);
  }
  return made;
}

}  // namespace variate::runtime
