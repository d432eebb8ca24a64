#include "tools/python/binding/trace/kernels.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/fork_gate.hpp"
#include "tools/python/binding/gil.hpp"
#include "tools/python/binding/trace/values.hpp"
#include "tools/python/binding/watch.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/runtime/inspect/explore.hpp"
#include "variate/runtime/inspect/explore/statements.hpp"
#include "variate/runtime/inspect/export.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;

std::vector<bool> parameters_with(const ir::Program& program, bool (*is_use)(ir::Op)) {
  std::vector<bool> marks(program.parameters.size());
  for (const ir::Instruction& instruction : program.kernel.instructions) {
    if (is_use(instruction.op)) {
      marks[instruction.immediate] = true;
    }
  }
  return marks;
}

/// A Python float is declared in both widths, and a kernel keeps only what it reads.
std::vector<bool> needed_parameters(const ir::Program& program) {
  std::vector<bool> marks =
      parameters_with(program, [](ir::Op op) { return op == ir::Op::argument; });
  for (std::size_t k = 0; k < marks.size(); ++k) {
    const ir::Parameter& parameter = program.parameters[k];
    marks[k] = marks[k] || parameter.is_buffer() || !is_float(parameter.dtype);
  }
  return marks;
}

ir::Program with_parameters(const ir::Program& program, const std::vector<bool>& is_kept) {
  const auto new_place = [&](u64 place) -> u64 {
    return std::count(is_kept.begin(), is_kept.begin() + static_cast<i64>(place), true);
  };
  ir::Program header = program;
  header.parameters.clear();
  for (std::size_t k = 0; k < is_kept.size(); ++k) {
    if (is_kept[k]) {
      header.parameters.push_back(program.parameters[k]);
    }
  }
  for (auto* own : {&header.grid_parameter, &header.error_parameter, &header.log_parameter}) {
    if (*own) {
      *own = new_place(**own);
    }
  }
  const auto renumber = [&](ir::Instruction use,
                            std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    if (!ir::uses_buffer(use.op) && use.op != ir::Op::argument && use.op != ir::Op::buffer_size) {
      return std::nullopt;
    }
    use.immediate = new_place(use.immediate);
    return ir::Builder::current(use.where).add(use, operands);
  };
  return ir::rewrite(program, header, renumber);
}

TracedKernel trace_kernel(const std::string& name, const std::array<u64, 3>& workgroup,
                          bool is_fast, bool is_checked, bool allows_markers, nb::handle body) {
  const KernelHeader header{.name = name,
                            .workgroup_size = {workgroup[0], workgroup[1], workgroup[2]},
                            .math = is_fast ? Math::fast : Math::exact,
                            .where = python_line(),
                            .allows_markers = allows_markers};
  const std::shared_ptr<const ir::Program> traced = ir::trace(header, [&] { call_python(body); });
  const std::vector<bool> is_kept = needed_parameters(*traced);
  const auto program = std::make_shared<const ir::Program>(with_parameters(*traced, is_kept));
  const auto writes = [](ir::Op op) { return ir::info(op).effect == ir::Effect::writes_buffer; };
  return {.kernel = Kernel(program),
          .guarded = is_checked ? std::optional(GuardedKernel(*program)) : std::nullopt,
          .is_kept = is_kept,
          .is_written = parameters_with(*traced, writes)};
}

/// Compiling may take long.
template <class Work>
auto without_gil(const Work& work) {
  const GilRelease release;
  const ForkGuard guard;
  return work();
}

nb::bytes emit_kernel(const TracedKernel& self, std::string_view target,
                      std::string_view architecture) {
  const std::string source =
      without_gil([&] { return emit(self.kernel, parse_target(target), architecture); });
  return nb::bytes(source.data(), source.size());
}

nb::dict export_files(const TracedKernel& self, std::string_view target_name,
                      std::string_view architecture) {
  const Target target = target_name == "cpu" ? Target::llvm : parse_target(target_name);
  nb::dict by_name;
  for (const auto& [name, bytes] :
       without_gil([&] { return export_kernel(self.kernel, target, architecture); })) {
    by_name[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
  }
  return by_name;
}

}  // namespace

void define_kernels(nb::module_& module) {
  define_values(module);
  define_control(module);
  define_memory(module);
  define_draws(module);
  define_watch(module);
  define_launcher(module);
  nb::class_<TracedKernel>(module, "TracedKernel")
      .def("emit", emit_kernel)
      .def("export", export_files)
      .def("explore", [](const TracedKernel& self) {
        return without_gil([&] { return explore(self.kernel); });
      });
  module.def("provide_source", runtime::provide_python_source);
  module.def("trace_kernel", trace_kernel);
}

}  // namespace variate::python
