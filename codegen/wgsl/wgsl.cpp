#include "variate/codegen/wgsl/wgsl.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "variate/codegen/c_like/printer.hpp"
#include "variate/codegen/legalize/legalize.hpp"
#include "variate/codegen/wgsl/dialect.hpp"
#include "variate/codegen/wgsl/roll_rounds.hpp"
#include "variate/codegen/wgsl/tables.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::codegen {
namespace {

/// WebGPU counts each array as a multiple of 16 bytes.
u64 shared_bytes(const ir::Program& program) {
  u64 bytes = 0;
  for (const ir::SharedArray& array : program.shared) {
    bytes += (u64{array.size} + 3) / 4 * 16;
  }
  return bytes;
}

void check_limits(const ir::Program& program, bool binds_tables, const WgslLimits& limits) {
  const auto check = [&](u64 needed, u64 limit, std::string_view what, std::string_view cure) {
    if (needed > limit) {
      throw InputError(fmt::format("the kernel {} needs {} {}, and WebGPU allows {}; {}",
                                   in_quotes(program.name()), needed, what, limit, cure));
    }
  };
  const u64 buffers = std::ranges::count_if(program.parameters, &ir::Parameter::is_buffer);
  check(program.workgroup_size, limits.workgroup_size, "invocations in a workgroup",
        "choose a smaller workgroup");
  check(shared_bytes(program), limits.shared_bytes,
        "bytes of shared memory, at 4 or more for each element", "use smaller tiles");
  check(buffers + (binds_tables ? 1 : 0), limits.storage_buffers,
        "storage bindings for its buffers, their pages and its tables",
        "give it fewer or smaller buffers");
  check(4 * (program.parameters.size() - buffers + WgslModule::leading_words),
        limits.argument_bytes, "bytes of scalars", "pass them in a buffer");
}

LegalProgram lower(const ir::Program& program, const WgslOptions& options) {
  if (uses_f64(program)) {
    throw InputError(
        fmt::format("the kernel {} uses {}, which WebGPU does not have; use a 32-bit dtype, or "
                    "another device",
                    in_quotes(program.name()), dtype_text(DType::f64)));
  }
  const Capabilities capabilities{
      .has_f16_conversion = false,
      .has_bf16_conversion = false,
      .float_faults = {.f32 = options.inexact, .special_values = true, .saturation = true},
      .has_typed_memory = false,
      .has_narrow_values = false,
      .has_wide_integers = false,
      .has_mul_hi = options.has_int64,
      .has_uniform_shared_loads = false,
      .has_subgroups = false,
      .has_float_atomics = false,
      .has_shared_lines = false};
  LegalProgram words = legalize(program, capabilities, options.placement);
  if (options.is_standalone) {
    words.program = wgsl::roll_rounds(words.program);
  }
  return words;
}

/// Pairs come first, so that they are aligned, and otherwise the author's order is kept.
std::vector<wgsl::Interface::Field> lay_out_fields(const LegalProgram& words) {
  std::vector<wgsl::Interface::Field> fields;
  for (std::size_t k = 0; k < words.sources.size(); ++k) {
    if (words.program.parameters[k].is_buffer()) {
      continue;
    }
    if (words.sources[k].number == 0) {
      fields.push_back(
          {.parameter = k, .is_offset = words.sources[k].part == WordSource::Part::offset});
    } else {
      fields.back().is_pair = true;
    }
  }
  std::ranges::sort(fields, {}, [&](const wgsl::Interface::Field& field) {
    return std::tuple(!field.is_pair, words.sources[field.parameter].parameter, field.parameter);
  });
  return fields;
}

bool relies_on_rounding(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::fma ||
         (instruction.op == ir::Op::convert && is_float(instruction.type.scalar));
}

std::string caveat(const ir::Program& lowered, const WgslOptions& options) {
  if (lowered.math == Math::fast) {
    return "The math is fast: last bits differ between devices.";
  }
  if (options.is_standalone && options.inexact != inexact_anywhere &&
      lowered.contains(relies_on_rounding)) {
    return "The math is exact where fma is fused and f32() rounds to the nearest, as on GPUs. "
           "With --arch portable it relies on neither.";
  }
  return "The math is exact.";
}

}  // namespace

WgslModule print_wgsl(const ir::Program& program, const WgslOptions& options) {
  const LegalProgram words = lower(program, options);
  const bool embeds_tables = options.is_standalone && wgsl::tables_fit_in_source(words.program);
  const wgsl::Interface interface{.fields = lay_out_fields(words),
                                  .binds_tables = !words.program.tables.empty() && !embeds_tables};
  check_limits(words.program, interface.binds_tables, options.limits);

  KernelSource source = print_c_like(
      words.program, *wgsl::make_dialect(&interface, caveat(words.program, options)), options.tags);
  WgslModule result{.text = std::move(source.text), .entry_point = std::move(source.entry_point)};
  if (interface.binds_tables) {
    result.tables = wgsl::table_words(words.program);
  }
  for (const wgsl::Interface::Field& field : interface.fields) {
    result.arguments.push_back(words.sources[field.parameter]);
    if (field.is_pair) {
      result.arguments.push_back(words.sources[field.parameter + 1]);
    }
  }
  for (std::size_t k = 0; k < words.sources.size(); ++k) {
    if (const ir::Parameter& parameter = words.program.parameters[k]; parameter.is_buffer()) {
      result.buffers.push_back({words.sources[k], parameter.access != Access::read});
    }
  }
  return result;
}

std::string print_wgsl_functions(const ir::Program& program, std::span<const std::string> entries,
                                 Inexact inexact) {
  const WgslOptions options{.inexact = inexact};
  const ir::Program lowered = lower(program, options).program;
  if (!wgsl::tables_fit_in_source(lowered)) {
    throw InputError(
        fmt::format("{} has larger tables than WGSL takes as constants; export its whole kernel "
                    "instead, or choose a counter-based engine",
                    in_quotes(program.name())));
  }
  return print_c_like_functions(lowered, entries,
                                *wgsl::make_dialect(nullptr, caveat(lowered, options)));
}

}  // namespace variate::codegen
