#include "variate/runtime/compile/cuda/cuda_targets.hpp"

#include "variate/codegen/cuda/cuda.hpp"
#include "variate/runtime/compile/cache/settings.hpp"
#include "variate/runtime/compile/line_info.hpp"

namespace variate::runtime {
namespace {

codegen::KernelSource print(const ir::Program& program, ir::Tags tags) {
  codegen::KernelSource source = codegen::print_cuda(program, tags);
  if (tags == ir::Tags::on) {
    source.text = with_line_directives(ir::read_tags(source.text));
  }
  return source;
}

}  // namespace

codegen::KernelSource cuda_source(const ir::Program& program) {
  return print(program, is_on("VARIATE_LINE_INFO") ? ir::Tags::on : ir::Tags::off);
}

nvrtc::Job nvrtc_job(const ir::Program& program, std::string_view source,
                     std::string_view architecture) {
  return {.name = program.name(),
          .source = source,
          .architecture = std::string(architecture.empty() ? "sm_90" : architecture),
          .fast_math = program.math == Math::fast};
}

std::string emit_cuda(const ir::Program& program, std::string_view /*architecture*/,
                      ir::Tags tags) {
  return codegen::print_cuda(program, tags).text;
}

std::string emit_ptx(const ir::Program& program, std::string_view architecture, ir::Tags tags) {
  return nvrtc::compile_to_ptx(nvrtc_job(program, print(program, tags).text, architecture));
}

}  // namespace variate::runtime
