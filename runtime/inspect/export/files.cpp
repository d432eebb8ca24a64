#include "variate/runtime/inspect/export/files.hpp"

#include "variate/codegen/cuda/cuda.hpp"
#include "variate/codegen/hip/hip.hpp"
#include "variate/codegen/spirv/spirv.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"
#include "variate/runtime/compile/targets.hpp"
#include "variate/runtime/inspect/export/for_c.hpp"
#include "variate/runtime/inspect/export/for_web.hpp"

namespace variate::runtime {
namespace {

void append_aligned(std::vector<ArgumentField>& fields, ArgumentField field) {
  const u64 end = fields.empty() ? 0 : fields.back().offset + fields.back().bytes;
  field.offset = (end + field.bytes - 1) / field.bytes * field.bytes;
  fields.push_back(std::move(field));
}

TargetLayout layout_of_kernel(const ir::Program& program, const codegen::KernelSource& source) {
  TargetLayout layout{.entry_point = source.entry_point, .passed_as = "kernel_parameters"};
  for (const codegen::Slot& slot : source.slots) {
    const ir::Parameter& parameter = program.parameters[slot.parameter];
    ArgumentField field{"value", slot.parameter, 0, static_cast<u64>(size_of(parameter.dtype))};
    if (parameter.is_buffer()) {
      field = {slot.is_size ? "size" : "address", slot.parameter, 0, sizeof(u64)};
    }
    append_aligned(layout.fields, field);
  }
  return layout;
}

TargetFiles for_cuda(const Exported& exported, Target target, std::string_view architecture) {
  const ir::Program& program = exported.program();
  const codegen::KernelSource source = codegen::print_cuda(program);
  const nvrtc::Job job = nvrtc_job(program, source.text, architecture);
  TargetFiles made{.layout = layout_of_kernel(program, source)};
  if (target == Target::ptx) {
    made.files.push_back({".ptx", nvrtc::compile_to_ptx(job)});
    made.layout.architecture = job.architecture;
  } else {
    made.files.push_back({".cu", source.text});
  }
  if (!architecture.empty()) {
    made.files.push_back({".cubin", *nvrtc::compile_to_cubin(job)});
    made.layout.architecture = architecture;
  }
  if (program.math == Math::exact) {
    made.layout.compiler_flags = {"--fmad=false"};
  }
  return made;
}

TargetFiles for_hip(const Exported& exported, Target target, std::string_view architecture) {
  const ir::Program& program = exported.program();
  const codegen::KernelSource source = codegen::print_hip(program);
  TargetFiles made{{{".hip", source.text}}, layout_of_kernel(program, source)};
  append_aligned(made.layout.fields, {.holds = "first_workgroup", .bytes = sizeof(u32)});
  if (target == Target::amdgcn || !architecture.empty()) {
    made.files.push_back({".hsaco", *compile_hip(program, architecture)});
    made.layout.architecture = architecture.empty() ? default_hip_architecture : architecture;
  }
  made.layout.compiler_flags = {"-fno-strict-aliasing"};
  if (program.math == Math::exact) {
    made.layout.compiler_flags.emplace_back("-ffp-contract=off");
  }
  return made;
}

ArgumentField field_for(const codegen::spirv::Slot& slot) {
  using Kind = codegen::spirv::Slot::Kind;
  switch (slot.kind) {
    case Kind::scalar: return {"value", slot.parameter, 0, sizeof(u64)};
    case Kind::address: return {"address", slot.parameter, 0, sizeof(u64)};
    case Kind::size: return {"size", slot.parameter, 0, sizeof(u64)};
    default: return {.holds = "first_workgroup", .bytes = sizeof(u64)};
  }
}

TargetFiles for_vulkan(const Exported& exported, Target target, std::string_view architecture) {
  TargetFiles made{{{target == Target::spirv ? ".spv" : ".spvasm",
                     emit(exported.kernel, target, architecture)}}};
  const std::vector<codegen::spirv::Slot> slots =
      codegen::spirv::print_shader(exported.program()).slots;
  made.layout.entry_point = "main";
  made.layout.passed_as =
      slots.size() > codegen::spirv::max_pushed_slots ? "pushed_address" : "push_constants";
  for (const codegen::spirv::Slot& slot : slots) {
    append_aligned(made.layout.fields, field_for(slot));
  }
  return made;
}

TargetFiles for_target(const Exported& exported, Target target, std::string_view architecture) {
  switch (target) {
    case Target::cuda:
    case Target::ptx: return for_cuda(exported, target, architecture);
    case Target::hip:
    case Target::amdgcn: return for_hip(exported, target, architecture);
    case Target::spirv:
    case Target::spirv_assembly: return for_vulkan(exported, target, architecture);
    case Target::wgsl: return for_web(exported, architecture);
    case Target::llvm:
    case Target::assembly: return for_c(exported, architecture);
    default: throw InputError("nothing but Variate runs the target ir; export for another");
  }
}

}  // namespace

std::vector<ExportedFile> export_files(const Exported& exported, Target target,
                                       std::string_view architecture) {
  const ir::DefaultFloatMode float_mode;
  TargetFiles made = for_target(exported, target, architecture);
  if (made.layout.target.empty()) {
    made.layout.target = name_of(target);
  }
  for (ExportedFile& file : made.files) {
    file.name.insert(0, exported.stem());
    made.layout.files.push_back(file.name);
  }
  made.files.push_back(
      {exported.stem() + ".json", manifest(exported, made.layout).pretty() + "\n"});
  return made.files;
}

}  // namespace variate::runtime
