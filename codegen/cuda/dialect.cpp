#include "variate/codegen/cuda/dialect.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/c_like/writer.hpp"
#include "variate/codegen/cuda/lines.hpp"
#include "variate/codegen/cuda/literals.hpp"
#include "variate/codegen/cuda/prelude.hpp"
#include "variate/codegen/cuda/reserved.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::codegen {
namespace {

using cuda::type_name;

/// Infinity and NaN have no literal that can initialise a global, so a table with one holds bits.
Type stored_row(const ir::Table& table) {
  const DType dtype = table.row.scalar;
  const bool has_literals =
      std::ranges::all_of(table.bits, [&](u64 bits) { return cuda::has_literal(dtype, bits); });
  return {has_literals ? dtype : unsigned_like(dtype), table.row.width};
}

Expression element(const Array& array, const Expression& index) {
  const bool is_small = index.constant && *index.constant < 0x8000'0000;
  return subscript({array.name}, is_small ? Expression{std::to_string(*index.constant)} : index);
}

std::string_view atomic_function(Atomic operation) {
  switch (operation) {
    case Atomic::add: return "atomicAdd";
    case Atomic::min: return "atomicMin";
    case Atomic::max: return "atomicMax";
    case Atomic::bit_and: return "atomicAnd";
    case Atomic::bit_or: return "atomicOr";
    case Atomic::bit_xor: return "atomicXor";
    case Atomic::exchange: return "atomicExch";
    case Atomic::compare_exchange: break;
  }
  return "atomicCAS";
}

std::string declare_slot(const ir::Program& program, const Slot& slot) {
  const ir::Parameter& parameter = program.parameters[slot.parameter];
  if (slot.is_size) {
    return "u64 " + slot.name;
  }
  // Buffers may overlap, so no pointer is __restrict__.
  return fmt::format("{}{}{} {}", parameter.access == Access::read ? "const " : "",
                     type_name({parameter.dtype}), parameter.is_buffer() ? "*" : "", slot.name);
}

}  // namespace

bool CudaDialect::is_reserved(std::string_view name) const {
  return cuda::is_reserved(name, prelude());
}

std::span<const Definition> CudaDialect::prelude() const {
  return cuda::prelude();
}

Expression CudaDialect::literal(DType dtype, u64 bits, Radix radix) const {
  return cuda::literal(dtype, bits, radix);
}

std::optional<Expression> CudaDialect::mul_beside_mul_hi(
    DType dtype, std::span<const Expression> operands) const {
  return dtype == DType::u32 ? std::optional(invoke("mul_lo_u32", operands)) : std::nullopt;
}

std::optional<Expression> CudaDialect::native(Native function, const Expression& x) const {
  switch (function) {
    case Native::log: return invoke("__logf", {x});
    case Native::exp: return invoke("__expf", {x});
    case Native::sin: return invoke("__sinf", {x});
    case Native::cos: return invoke("__cosf", {x});
    case Native::none: break;
  }
  return std::nullopt;
}

Expression CudaDialect::lookup(const ir::Table& table, const std::string& name,
                               const Expression& index) const {
  Expression row = subscript({name}, index);
  if (stored_row(table) == table.row) {
    return row;
  }
  return invoke(fmt::format("reinterpret<{}>", type_name(table.row)), {row});
}

Expression CudaDialect::load(Type type, const Array& array, const Expression& index) const {
  if (!type.is_line()) {
    return element(array, index);
  }
  return invoke(cuda::line_loader(type, array.is_aligned), {prefix("&", element(array, index))});
}

Expression CudaDialect::atomic(Atomic operation, DType dtype, const Array& array,
                               std::span<const Expression> operands) const {
  std::vector<Expression> arguments = {prefix("&", element(array, operands[0]))};
  if (operation == Atomic::compare_exchange) {
    arguments.push_back(operands[2]);
  }
  arguments.push_back(operands[1]);
  // CUDA has the others only for unsigned 64-bit integers.
  if (dtype != DType::i64 || operation == Atomic::min || operation == Atomic::max) {
    return invoke(atomic_function(operation), arguments);
  }
  for (Expression& argument : arguments) {
    argument = invoke(&argument == arguments.data() ? "reinterpret_cast<u64*>" : "u64", {argument});
  }
  return invoke("i64", {invoke(atomic_function(operation), arguments)});
}

std::string CudaDialect::store(Type type, const Array& array, const Expression& index,
                               const Expression& value) const {
  if (!type.is_line()) {
    return assignment(element(array, index), value);
  }
  return invoke(cuda::line_storer(type, array.is_aligned),
                {prefix("&", element(array, index)), value})
             .text +
         ";";
}

std::string CudaDialect::declare_value(Type type, const std::string& name,
                                       const Expression& value) const {
  return "const " + declare_local(type, name, value);
}

std::string CudaDialect::declare_local(Type type, const std::string& name,
                                       const Expression& value) const {
  // A line that is made here need not say its type twice.
  const std::string spelling = type_name(type);
  const bool is_list = value.form == Form::primary && value.text.starts_with(spelling + "{");
  return fmt::format("{} {} = {};", spelling, name,
                     value.text.substr(is_list ? spelling.size() : 0));
}

std::string CudaDialect::break_if(const Expression& condition) const {
  return fmt::format("if ({}) break;", condition.text);
}

std::string CudaDialect::barrier() const {
  return "__syncthreads();";
}

std::string CudaDialect::function_head(const std::string& name, std::span<const ir::Input> inputs,
                                       Type result) const {
  std::vector<Expression> declarations;
  for (const ir::Input& input : inputs) {
    declarations.push_back({fmt::format("{} {}", type_name(input.type), input.name)});
  }
  return fmt::format("__device__ __forceinline__ {} {}({})", type_name(result), name,
                     comma_list(declarations));
}

std::string CudaDialect::kernel_attributes(const ir::Program& program) const {
  const int resident = program.resident_workgroups;
  return fmt::format("extern \"C\" __global__ __launch_bounds__({}{})", program.workgroup_size,
                     resident > 1 ? fmt::format(", {}", resident) : "");
}

std::string CudaDialect::kernel_head(const std::string& name, const ir::Program& program,
                                     std::span<const Slot> slots) const {
  std::vector<Expression> declarations;
  for (const Slot& slot : slots) {
    declarations.push_back({declare_slot(program, slot)});
  }
  return fmt::format("void {}({})", name, comma_list(declarations));
}

/// Not __constant__: that memory serialises a warp's reads of different rows. The alignment
/// puts a table on as few cache lines as can be.
std::optional<Definition> CudaDialect::table(const ir::Table& table,
                                             const std::string& name) const {
  const Type row = stored_row(table);
  const Radix radix = row == table.row ? Radix::decimal : Radix::hex;
  std::vector<Expression> items;
  items.reserve(table.bits.size());
  for (const u64 bits : table.bits) {
    items.push_back(literal(row.scalar, bits, radix));
  }

  Writer out;
  out.open(
      fmt::format("alignas(128) __device__ const {} {}[{}] =", type_name(row), name, table.rows()));
  const std::size_t per_line = row.is_line() ? row.width : 4;
  for (std::size_t first = 0; first < items.size(); first += per_line) {
    const std::size_t count = std::min(per_line, items.size() - first);
    const std::string list = comma_list(std::span(items).subspan(first, count));
    out.line(row.is_line() ? "{" + list + "}," : list + ",");
  }
  out.close(";");
  return Definition{name, out.text()};
}

std::string CudaDialect::shared_array(const Array& array, DType dtype) const {
  // With this alignment the compiler joins the elements of a line into one access.
  return fmt::format("alignas(16) __shared__ {} {}[{}];\n", type_name({dtype}), array.name,
                     array.size);
}

std::string CudaDialect::usage(const ir::Program& program) const {
  const bool is_exact = program.math == Math::exact;
  return fmt::format("Launch in blocks of {} threads. {}", program.workgroup_size,
                     is_exact ? "The math is exact: compile with --fmad=false."
                              : "The math is fast: last bits differ between devices.");
}

std::string CudaDialect::usage_of_functions(const ir::Program& program) const {
  return program.math == Math::exact ? "The math is exact, whatever the compiler may contract."
                                     : "The math is fast: last bits differ between devices.";
}

/// In a namespace, a function may have the name of one of CUDA's.
std::string CudaDialect::enclose(const std::string& source, const std::string& name) const {
  return fmt::format("namespace {0} {{\n\n{1}\n}}  // namespace {0}\n", name, source);
}

std::string CudaDialect::isolate(const std::string& source,
                                 std::span<const Definition> /*definitions*/,
                                 const std::string& prefix,
                                 std::span<const std::string> entries) const {
  const std::string space = prefix + "_parts";
  std::string text = "#pragma once\n\n" + enclose(source, space) + "\n";
  for (const std::string& entry : entries) {
    if (cuda::is_global(entry)) {
      throw InputError(
          fmt::format("the name {0} is taken; choose one such as my_{0}_sampler", entry));
    }
    text += fmt::format("using {}::{};\n", space, entry);
  }
  return text;
}

}  // namespace variate::codegen
