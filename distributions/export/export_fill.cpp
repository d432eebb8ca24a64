#include "variate/distributions/export/export_fill.hpp"

#include <fmt/format.h>

#include "variate/codegen/c_like/names.hpp"
#include "variate/codegen/cuda/cuda.hpp"
#include "variate/codegen/hip/hip.hpp"
#include "variate/codegen/legalize/legalize.hpp"
#include "variate/codegen/wgsl/wgsl.hpp"
#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/export/recorded_fill.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/distributions/model/tabulated.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/compile/wgsl/wgsl_toolchain.hpp"
#include "variate/runtime/inspect/export/files.hpp"

namespace variate {
namespace {

[[noreturn]] void refuse_launches(const FillSpec& fill) {
  const Family& family = fill.distribution.family();
  if (family.description.sample == Sample::ordering) {
    throw InputError(fmt::format(
        "{} runs several kernels, and an export is one; make a bundle instead", family.name()));
  }
  if (const Engine& engine = *fill.options.engine;
      sampling::traversal_of(engine).order == sampling::Traversal::Order::rounds) {
    throw InputError(fmt::format(
        "{} keeps state between launches, which an export cannot; choose another engine, or make "
        "a bundle instead",
        engine.name));
  }
  throw InputError(fmt::format(
      "an export is one launch, which with arrays as parameters makes at most 2^30 samples of {}; "
      "export a smaller size, or make a bundle instead",
      family.name()));
}

Kernel renamed(const Kernel& kernel, std::string_view name) {
  if (name != codegen::to_identifier(name)) {
    throw InputError(
        fmt::format("{} is no name for a kernel; use a few letters and digits, with single "
                    "underscores between them",
                    in_quotes(name)));
  }
  auto program = std::make_shared<ir::Program>(kernel.program());
  program->kernel.name = name;
  return Kernel(std::move(program));
}

void check_sampler(const FillSpec& fill, Target target, std::string_view architecture) {
  if (target != Target::wgsl && target != Target::cuda && target != Target::hip) {
    throw InputError("functions alone can be exported only as wgsl, cuda or hip; choose one");
  }
  if (target != Target::wgsl && !architecture.empty()) {
    throw InputError("these functions are the same for every architecture; leave it out");
  }
  if (fill.distribution.family().description.sample == Sample::ordering) {
    refuse_launches(fill);
  }
  check_fill(fill.distribution, fill.dtype, fill.shape, fill.key, fill.options);
  const Engine& engine = *fill.options.engine;
  if (!engine.has_random_access()) {
    throw InputError(
        fmt::format("a function cannot hold the state of {}; choose another engine", engine.name));
  }
  if (const std::optional<Distribution> other = fill.distribution.resolved();
      other && std::ranges::any_of(other->params(), &Param::is_array)) {
    throw InputError("a function cannot read this method's table; choose another method");
  }
}

/// The parameters that a kernel may pass at run time, which are those that are not comptime.
std::vector<std::size_t> open_params(const Distribution& distribution) {
  std::vector<std::size_t> places;
  if (&distribution.resolved().value_or(distribution).family() == &sampling::tabulated_family()) {
    return places;  // The table is compiled in.
  }
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const Param& param = distribution.params()[k];
    if (!param.is_number()) {
      throw InputError(fmt::format("a function cannot read the array {}; export the whole kernel",
                                   distribution.family().description.params[k].name));
    }
    if (!param.is_comptime()) {
      places.push_back(k);
    }
  }
  return places;
}

/// Traces a function that draws, with `open` as further inputs, and a call that keeps it alive.
void trace_entry(const FillSpec& fill, const std::string& name,
                 const std::vector<std::size_t>& open, DType real) {
  const std::vector<ParamInfo>& infos = fill.distribution.family().description.params;
  const int line_size = fill.options.tuning.line_size == 0 ? 1 : fill.options.tuning.line_size;
  FunctionHeader header{name, {"seed", "stream", line_size == 1 ? "index" : "line"}};
  std::vector<AnyValue> arguments(header.inputs.size(), Value<u64>::declare("").any());
  for (const std::size_t k : open) {
    const bool is_whole = infos[k].range.kind == Range::Kind::whole;
    const DType whole = fill.dtype == DType::u64 ? DType::u64 : DType::i64;
    header.inputs.push_back(infos[k].name);
    arguments.push_back(ir::declare_argument("", is_whole ? whole : real));
  }
  const auto body = [&](std::span<const AnyValue> inputs) {
    Distribution distribution = fill.distribution;
    for (std::size_t k = 0; k < open.size(); ++k) {
      distribution.set(infos[open[k]].name, inputs[3 + k]);
    }
    return draw_line(fill.dtype, distribution, {Value<u64>(inputs[0]), Value<u64>(inputs[1])},
                     Value<u64>(inputs[2]), line_size, *fill.options.engine);
  };
  AnyArray::buffer("", fill.dtype, Access::write).store(0, ir::trace_call(header, arguments, body));
}

std::vector<std::string> sampler_notes(const FillSpec& fill, const std::string& prefix,
                                       const std::vector<std::size_t>& open) {
  const Engine& engine = *fill.options.engine;
  const int line_size = fill.options.tuning.line_size;
  std::vector<std::string> notes = {fmt::format(
      "{}(seed, stream, {} of a fill with {} as {}. Engine: {}.", prefix,
      line_size > 1 ? fmt::format("line) is the {0} values from index {0} * line on", line_size)
                    : "index) is the value at that index",
      sampling::call_text(fill.distribution), name_of(fill.dtype), engine.name)};
  const u64 last_stream = sampling::last_stream(engine);
  const u64 last_index = sampling::last_index(
      engine, sampling::LineSampler(fill.distribution.resolved().value_or(fill.distribution),
                                    fill.dtype, engine)
                  .element_bits());
  if ((last_stream & last_index) != ~u64{0}) {
    notes.push_back(fmt::format("Past the stream {} or the index {} it repeats other values.",
                                last_stream, last_index));
  }
  if (!open.empty()) {
    notes.push_back(prefix +
                    "_with takes the parameters too, as exactly what their types hold. Out of "
                    "their range, it gives NaN or "
                    "the integer at the type's far end.");
  } else if (!open_params(fill.distribution).empty()) {
    notes.push_back(
        fmt::format("There is no {}_with: for {} it would need f64.", prefix, name_of(fill.dtype)));
  }
  return notes;
}

struct Functions {
  Kernel kernel;
  std::vector<std::string> entries;
};

Functions trace_functions(const FillSpec& fill, const std::string& name,
                          const std::vector<std::size_t>& open, DType real) {
  std::vector<std::string> entries = {name};
  if (!open.empty()) {
    entries.push_back(name + "_with");
  }
  const KernelHeader header{
      .name = name, .math = fill.options.math, .notes = sampler_notes(fill, name, open)};
  const Kernel kernel(header, [&] {
    trace_entry(fill, entries[0], {}, real);
    if (!open.empty()) {
      trace_entry(fill, entries[1], open, real);
    }
  });
  return {kernel, entries};
}

}  // namespace

std::vector<ExportedFile> export_fill(const FillSpec& fill, Target target,
                                      std::string_view architecture, std::string_view prefix) {
  const ir::DefaultFloatMode float_mode;
  FillSpec tuned = fill;
  tuned.options = options_for_target(fill.distribution, fill.dtype, target, fill.options);
  const DeviceKind device = device_kind_of(target);
  const std::vector<runtime::RecordedLaunch> launches = sampling::record_fill(tuned, device);
  if (!sampling::stands_alone(launches)) {
    refuse_launches(fill);
  }
  runtime::Exported exported = sampling::describe_launch(tuned, device, launches[0]);
  if (!prefix.empty()) {
    exported.kernel = renamed(exported.kernel, prefix);
  } else if (fill.distribution.resolved()) {
    // All tables share one kernel, whose name does not tell them apart.
    exported.name =
        fmt::format("fill_{}_table_{}", fill.distribution.family().name(), name_of(fill.dtype));
  }
  return runtime::export_files(exported, target, architecture);
}

ExportedFile export_sampler(const FillSpec& fill, Target target, std::string_view architecture,
                            std::string_view prefix) {
  const ir::DefaultFloatMode float_mode;
  check_sampler(fill, target, architecture);
  const std::string name(
      prefix.empty() ? codegen::to_identifier(fmt::format(
                           "variate_{}_{}", fill.distribution.family().name(), name_of(fill.dtype)))
                     : prefix);
  const bool has_f64 = target != Target::wgsl;
  Functions functions = trace_functions(fill, name, open_params(fill.distribution),
                                        has_f64 ? real_for(fill.dtype) : DType::f32);
  // Even where a 64-bit dtype's values need no f64, the check of its parameters may.
  if (!has_f64 && codegen::uses_f64(functions.kernel.program())) {
    functions = trace_functions(fill, name, {}, DType::f32);
  }
  const auto& [kernel, entries] = functions;
  if (target == Target::cuda) {
    return {name + ".cuh", codegen::print_cuda_functions(kernel.program(), entries)};
  }
  if (target == Target::hip) {
    return {name + ".hip.h", codegen::print_hip_functions(kernel.program(), entries)};
  }
  return {name + ".wgsl", codegen::print_wgsl_functions(kernel.program(), entries,
                                                        runtime::wgsl::inexact_for(architecture))};
}

}  // namespace variate
