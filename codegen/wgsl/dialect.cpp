#include "variate/codegen/wgsl/dialect.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "variate/codegen/wgsl/operations.hpp"
#include "variate/codegen/wgsl/reserved.hpp"
#include "variate/codegen/wgsl/tables.hpp"
#include "variate/ir/core/bits.hpp"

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
    case Atomic::exchange: return "atomicExchange";
    case Atomic::compare_exchange: break;
  }
  throw InternalError("a compare-exchange calls a helper");
}

/// WGSL cannot forbid a compiler to regroup floats, as in (a + b) - a. But none can see through an
/// xor with a number that it does not know.
Definition define_keep(std::string_view zero) {
  return {"keep",
          fmt::format("// Returns x, and keeps the compiler from regrouping or fusing the "
                      "arithmetic around it.\n"
                      "fn keep(x: f32) -> f32 {{ return bitcast<f32>(bitcast<u32>(x) ^ {}); "
                      "}}\n",
                      zero)};
}

/// A user's shader has no uniform of ours, so there the zero is computed.
constexpr const char* unknown_zero = R"(// 0, since no square is 2 modulo 3. No compiler knows that.
fn unknown_zero(x: u32) -> u32 { return (x % 65521u) * (x % 65521u) % 3u / 2u; }
)";

std::vector<Definition> define_prelude(bool has_arguments) {
  std::vector<Definition> all(prelude().begin(), prelude().end());
  if (!has_arguments) {
    all.push_back({"zero", "var<private> zero: u32;\n"});
    all.push_back({"unknown_zero", unknown_zero});
  }
  all.push_back(define_keep(has_arguments ? "arguments.zero" : "zero"));
  return all;
}

class WgslDialect final : public Dialect {
 public:
  WgslDialect(const Interface* interface, std::string caveat)
      : interface_(interface),
        caveat_(std::move(caveat)),
        prelude_(define_prelude(interface != nullptr)) {}

  bool is_reserved(std::string_view name) const override { return wgsl::is_reserved(name); }
  std::span<const Definition> prelude() const override { return prelude_; }

  /// Compilers take x + 0 for x and x * 0 for 0, and assume that nothing is infinite or NaN.
  Expression literal(DType dtype, u64 bits, Radix radix) const override {
    const Expression x = wgsl::literal(dtype, bits, radix);
    const bool is_special = !std::isnormal(ir::from_bits<float>(bits));
    return dtype == DType::f32 && is_special ? invoke("keep", {x}) : x;
  }

  Expression operation(const ir::Instruction& instruction, DType operand,
                       std::span<const Expression> operands) const override {
    const ir::Op op = instruction.op;
    const bool rounds = ir::is_scalar_operation(op) && op != ir::Op::bit_cast &&
                        instruction.type.scalar == DType::f32;
    if (!rounds) {
      return wgsl::operation(instruction, operand, operands);
    }
    // Without keep(), x / 3 becomes a product, x - x becomes 0 even for an infinity, and an fma's
    // two constant factors are multiplied first.
    std::vector<Expression> hidden(operands.begin(), operands.end());
    if (op == ir::Op::div || (op == ir::Op::fma && operands[0].constant && operands[1].constant) ||
        (op == ir::Op::sub && instruction.operands[0] == instruction.operands[1])) {
      hidden[1] = invoke("keep", {hidden[1]});
    }
    return invoke("keep", {wgsl::operation(instruction, operand, hidden)});
  }

  std::optional<Expression> mul_beside_mul_hi(
      DType /*dtype*/, std::span<const Expression> /*operands*/) const override {
    return std::nullopt;
  }

  /// WGSL promises nothing of its sine and cosine outside [-pi, pi].
  std::optional<Expression> native(Native function, const Expression& x) const override {
    if (function == Native::log || function == Native::exp) {
      return invoke(function == Native::log ? "log" : "exp", {x});
    }
    return std::nullopt;
  }

  Expression argument(const Scope& scope, std::size_t parameter) const override {
    return read_argument(*interface_, scope, parameter);
  }

  Expression lookup(const ir::Table& /*table*/, const std::string& name,
                    const Expression& index) const override {
    return binds_tables() ? subscript({"tables." + name}, index) : invoke(name, {index});
  }

  Expression load(Type /*type*/, const Array& array, const Expression& index) const override {
    const Expression place = element(array, index);
    if (array.is_uniform) {
      return invoke("workgroupUniformLoad", {prefix("&", place)});
    }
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

  std::string kernel_attributes(const ir::Program& program) const override {
    return fmt::format("@compute @workgroup_size({})", program.workgroup_size);
  }

  std::string kernel_head(const std::string& name, const ir::Program& /*program*/,
                          std::span<const Slot> /*slots*/) const override {
    return fmt::format(
        "fn {}(@builtin(workgroup_id) grid_place: vec3u, @builtin(num_workgroups) grid_size: "
        "vec3u, @builtin(local_invocation_index) local_index: u32)",
        name);
  }

  std::string interface(const ir::Program& program, const Scope& scope) const override {
    return declare_interface(*interface_, program, scope);
  }

  std::vector<std::string> kernel_prologue() const override {
    return {"let workgroup_index = grid_place.y * grid_size.x + grid_place.x;",
            "if (workgroup_index >= arguments.launched) { return; }"};
  }

  /// The opaque zero is made from the 64-bit inputs, which are not all constants in any useful
  /// shader. Each word has its own power of 3, so that equal ones do not cancel.
  std::vector<std::string> entry_prologue(std::span<const ir::Input> inputs) const override {
    std::string mixed;
    u32 power = 1;
    for (const ir::Input& input : inputs) {
      if (input.type == Type{DType::u32, 2}) {
        mixed += fmt::format("{}dot({}, vec2u({}u, {}u))", mixed.empty() ? "" : " + ", input.name,
                             power, 3 * power);
        power *= 9;
      }
    }
    if (mixed.empty()) {
      return {};
    }
    return {fmt::format("zero = unknown_zero({});", mixed)};
  }

  std::optional<Definition> table(const ir::Table& table, const std::string& name) const override {
    return binds_tables() ? std::nullopt : std::optional(define_table(table, name));
  }

  std::string shared_array(const Array& array, DType dtype) const override {
    return fmt::format("var<workgroup> {}: array<{}, {}>;\n", array.name,
                       array_element_type(array, dtype), array.size);
  }

  std::string usage(const ir::Program& /*program*/) const override {
    return fmt::format("A 64-bit value is a vec2u, low word first. {}{}",
                       binds_tables() ? "An export holds the words to bind as `tables`. " : "",
                       caveat_);
  }

  std::string usage_of_functions(const ir::Program& /*program*/) const override {
    return "A 64-bit value is a vec2u, low word first, and a narrow one fills a word. " + caveat_;
  }

  std::string enclose(const std::string& source, const std::string& /*name*/) const override {
    return source;
  }

  std::string isolate(const std::string& source, std::span<const Definition> definitions,
                      const std::string& prefix,
                      std::span<const std::string> /*entries*/) const override {
    return with_prefix(definitions, prefix + "_", source);
  }

 private:
  bool binds_tables() const { return interface_ != nullptr && interface_->binds_tables; }

  const Interface* interface_;
  std::string caveat_;
  std::vector<Definition> prelude_;
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Interface* interface, std::string caveat) {
  return std::make_unique<WgslDialect>(interface, std::move(caveat));
}

}  // namespace variate::codegen::wgsl
