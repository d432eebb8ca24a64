#include "variate/codegen/wgsl/dialect.hpp"

#include <fmt/core.h>

#include "variate/codegen/wgsl/interface.hpp"
#include "variate/codegen/wgsl/operations.hpp"
#include "variate/codegen/wgsl/reserved.hpp"

namespace variate::codegen::wgsl {
namespace {

/// A constant index outside a shared array is an error even where it is never reached.
Expression element(const Array& array, const Expression& index) {
  if (array.is_shared && index.constant && *index.constant >= array.size) {
    return subscript({array.name}, literal(DType::u32, array.size - 1, Radix::decimal));
  }
  return subscript({array.name}, index);
}

std::string_view atomic_name(Atomic operation) {
  switch (operation) {
    case Atomic::add: return "atomicAdd";
    case Atomic::min: return "atomicMin";
    case Atomic::max: return "atomicMax";
    case Atomic::bit_and: return "atomicAnd";
    case Atomic::bit_or: return "atomicOr";
    case Atomic::bit_xor: return "atomicXor";
    default: return "atomicExchange";
  }
}

class WgslDialect final : public Dialect {
 public:
  bool is_reserved(std::string_view name) const override { return wgsl::is_reserved(name); }
  std::span<const Definition> prelude() const override { return wgsl::prelude(); }

  Expression literal(DType dtype, u64 bits, Radix radix) const override {
    return wgsl::literal(dtype, bits, radix);
  }

  Expression operation(const ir::Instruction& instruction, DType operand,
                       std::span<const Expression> operands) const override {
    return wgsl::operation(instruction, operand, operands);
  }

  std::optional<Expression> mul_beside_mul_hi(
      DType /*dtype*/, std::span<const Expression> /*operands*/) const override {
    return std::nullopt;
  }

  /// WGSL promises nothing of its sine and cosine outside [-pi, pi].
  std::optional<Expression> native(Native function, const Expression& x) const override {
    switch (function) {
      case Native::log: return invoke("log", {x});
      case Native::exp: return invoke("exp", {x});
      default: return std::nullopt;
    }
  }

  Expression argument(const std::string& name) const override { return {"arguments." + name}; }

  Expression lookup(const ir::Table& table, const std::string& name,
                    const Expression& index) const override {
    const Expression last = literal(DType::u32, table.rows() - 1, Radix::decimal);
    return subscript({"tables." + name}, invoke("min", {index, last}));
  }

  Expression load(Type /*type*/, const Array& array, const Expression& index) const override {
    const Expression place = element(array, index);
    return array.is_atomic ? invoke("atomicLoad", {prefix("&", place)}) : place;
  }

  Expression atomic(Atomic operation, DType /*dtype*/, const Array& array,
                    std::span<const Expression> operands) const override {
    if (operation == Atomic::compare_exchange) {
      return invoke(compare_exchange_name(array), operands);
    }
    return invoke(atomic_name(operation), {prefix("&", element(array, operands[0])), operands[1]});
  }

  std::string store(Type /*type*/, const Array& array, const Expression& index,
                    const Expression& value) const override {
    const Expression place = element(array, index);
    return array.is_atomic ? invoke("atomicStore", {prefix("&", place), value}).text + ";"
                           : assignment(place, value);
  }

  std::string declare_value(Type /*type*/, const std::string& name,
                            const Expression& value) const override {
    return fmt::format("let {} = {};", name, value.text);
  }

  std::string declare_local(Type /*type*/, const std::string& name,
                            const Expression& value) const override {
    return fmt::format("var {} = {};", name, value.text);
  }

  std::string break_if(const Expression& condition) const override {
    return fmt::format("if ({}) {{ break; }}", condition.text);
  }

  std::string barrier() const override { return "barrier();"; }

  std::string function_head(const std::string& name, std::span<const ir::Input> inputs,
                            Type result) const override {
    std::vector<Expression> declarations;
    for (const ir::Input& input : inputs) {
      declarations.push_back({fmt::format("{}: {}", input.name, type_name(input.type))});
    }
    return fmt::format("fn {}({}) -> {}", name, comma_list(declarations), type_name(result));
  }

  std::string kernel_head(const ir::Program& /*program*/, const std::string& name,
                          std::span<const Slot> /*slots*/) const override {
    return fmt::format(
        "fn {}(@builtin(workgroup_id) grid_place: vec3<u32>, "
        "@builtin(num_workgroups) grid_size: vec3<u32>, "
        "@builtin(local_invocation_index) local_index: u32)",
        name);
  }

  std::string interface(const ir::Program& program, const Scope& scope) const override {
    return declare_interface(program, scope) +
           fmt::format("@compute @workgroup_size({})\n", program.workgroup_size);
  }

  std::vector<std::string> kernel_prologue() const override {
    return {"let workgroup_index = grid_place.y * grid_size.x + grid_place.x;",
            "if (workgroup_index >= arguments.launched) { return; }"};
  }

  /// A `const` array with an index that is not constant is copied into every invocation.
  std::string table(const ir::Table& /*table*/, const std::string& /*name*/) const override {
    return "";
  }

  std::string shared_array(const Array& array, DType dtype, u32 size) const override {
    return fmt::format("var<workgroup> {}: array<{}, {}>;\n", array.name,
                       array_element_type(array, dtype), size);
  }

  std::string usage(const ir::Program& program) const override {
    return fmt::format(
        "Set `launched` to the number of workgroups of {}, and dispatch at least as many over x "
        "and "
        "y. A 64-bit value is two words, the low one first, and a narrower scalar has a word to "
        "itself. A buffer's offset counts elements from the start of its binding. {}{}",
        program.workgroup_size,
        program.tables.empty() ? "" : "Bind `tables` to the hexadecimal words listed with it. ",
        program.math == Math::exact
            ? "The math is exact: set `zero` to 0, which keeps compilers from regrouping floats."
            : "The math is fast: last bits differ between devices.");
  }

  std::string enclose(const std::string& definitions) const override { return definitions; }
};

}  // namespace

KernelSource print(const ir::Program& program) {
  return print_c_like(program, WgslDialect());
}

}  // namespace variate::codegen::wgsl
