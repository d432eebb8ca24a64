#include "variate/codegen/c_like/host_function.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;

/// Prints a constant for each instruction. A subclass spells what the languages do not share.
class Printer {
 public:
  virtual ~Printer() = default;

  /// The statements, down to one that defines `bits`.
  std::string body(const ir::Function& function) const {
    std::string text;
    for (const ir::ValueId id : function.body) {
      const Instruction& instruction = function[id];
      const ir::ValueId last = instruction.operands.empty() ? id : instruction.operands.back();
      const DType from = function[last].type.scalar;
      if (instruction.op == Op::store) {
        text += define_bits("bits", unsigned_like(from), from, name(last));
      } else if (instruction.op == Op::bit_cast) {
        text += define_bits(name(id), instruction.type.scalar, from, name(last));
      } else if (is_read(function, id)) {
        text += define(name(id), instruction.type.scalar, expression(instruction, from));
      }
    }
    return text;
  }

 private:
  /// Rounds or wraps the expression to the dtype.
  virtual std::string define(const std::string& name, DType dtype, const std::string& x) const = 0;
  virtual std::string define_bits(const std::string& name, DType to, DType from,
                                  const std::string& x) const = 0;
  virtual std::string integer(DType dtype, u64 bits) const = 0;
  /// For a value that the dtype holds.
  virtual std::string convert(DType to, const std::string& x) const = 0;

  static std::string name(ir::ValueId id) { return fmt::format("v{}", id); }

  /// The store's index is not, and compilers warn of unused constants.
  static bool is_read(const ir::Function& function, ir::ValueId id) {
    return std::ranges::any_of(function.instructions, [&](const Instruction& user) {
      return user.op == Op::store ? user.operands.back() == id
                                  : std::ranges::count(user.operands, id) > 0;
    });
  }

  std::string expression(const Instruction& instruction, DType from) const {
    const Op op = instruction.op;
    const DType dtype = instruction.type.scalar;
    if (op == Op::argument || op == Op::constant) {
      return op == Op::argument ? "x" : constant(dtype, instruction.immediate);
    }
    const std::string a = name(instruction.operands.front());
    const std::string b = name(instruction.operands.back());
    const std::string_view symbol = ir::info(op).symbol;
    if (op == Op::select) {
      return fmt::format("{} ? {} : {}", a, name(instruction.operands[1]), b);
    }
    if (op == Op::min) {
      return fmt::format("{1} < {0} ? {1} : {0}", a, b);
    }
    if (op == Op::abs) {
      return fmt::format("{0} <= 0 ? 0 - {0} : {0}", a);
    }
    if (op == Op::convert) {
      return is_float(from) && is_integer(dtype) ? saturated(dtype, a) : convert(dtype, a);
    }
    if (symbol.empty() || instruction.operands.size() != 2) {
      throw InternalError(fmt::format("an export cannot print {}", ir::info(op).name));
    }
    const bool is_logical = dtype == DType::boolean && (op == Op::bit_and || op == Op::bit_or);
    return fmt::format("{} {}{} {}", a, symbol, is_logical ? symbol : "", b);
  }

  std::string constant(DType dtype, u64 bits) const {
    if (is_float(dtype)) {
      return real(dtype == DType::f32 ? ir::from_bits<float>(bits) : ir::from_bits<double>(bits));
    }
    return dtype == DType::boolean ? fmt::format("{}", bits != 0) : integer(dtype, bits);
  }

  static std::string real(double x) { return fmt::format("{:#}", x); }

  std::string saturated(DType to, const std::string& x) const {
    const u64 most = ir::all_ones(to) >> (is_signed(to) ? 1 : 0);
    const double end = std::ldexp(1.0, static_cast<int>(std::bit_width(most)));
    return fmt::format("{0} >= {1} ? {2} : {0} > {3} ? {4} : {5}", x, real(end), integer(to, most),
                       real(is_signed(to) ? -end : 0), convert(to, x),
                       integer(to, ir::all_ones(to) - most));
  }
};

class CPrinter : public Printer {
  std::string define(const std::string& name, DType dtype, const std::string& x) const override {
    return fmt::format("  const {0} {1} = ({0})({2});\n", c_type(dtype), name, x);
  }
  std::string define_bits(const std::string& name, DType to, DType /*from*/,
                          const std::string& x) const override {
    return fmt::format("  {0} {1};\n  memcpy(&{1}, &{2}, sizeof {1});\n", c_type(to), name, x);
  }
  std::string integer(DType dtype, u64 bits) const override {
    return fmt::format("({}){}u", c_type(dtype), bits);
  }
  std::string convert(DType to, const std::string& x) const override {
    return fmt::format("({}){}", c_type(to), x);
  }
};

class JavaScriptPrinter : public Printer {
  std::string define(const std::string& name, DType dtype, const std::string& x) const override {
    const std::string wrap =
        fmt::format("BigInt.as{}N({}, {})", is_signed(dtype) ? "Int" : "Uint", bits_of(dtype), x);
    const std::string round = dtype == DType::f32 ? "Math.fround(" + x + ")" : x;
    return fmt::format("  const {} = {};\n", name, is_integer(dtype) ? wrap : round);
  }
  std::string define_bits(const std::string& name, DType to, DType from,
                          const std::string& x) const override {
    const std::string element = is_integer(from) && size_of(from) < 8 ? "Number(" + x + ")" : x;
    const std::string read =
        fmt::format("new {}({}.of({}).buffer)[0]", array_of(to), array_of(from), element);
    return define(name, to, is_integer(to) ? "BigInt(" + read + ")" : read);
  }
  std::string integer(DType /*dtype*/, u64 bits) const override { return fmt::format("{}n", bits); }
  std::string convert(DType to, const std::string& x) const override {
    return fmt::format(fmt::runtime(is_float(to) ? "Number({})" : "BigInt(Math.trunc(Number({})))"),
                       x);
  }

  static std::string array_of(DType dtype) {
    const char* kind = is_float(dtype) ? "Float" : is_signed(dtype) ? "Int" : "Uint";
    return fmt::format("{}{}{}Array", is_integer(dtype) && size_of(dtype) == 8 ? "Big" : "", kind,
                       bits_of(dtype));
  }
};

}  // namespace

std::string print_c_function(const ir::Program& program, std::string_view name) {
  return fmt::format("static inline uint64_t {}({} x) {{\n  (void)x;\n{}  return bits;\n}}\n", name,
                     c_type(program.parameters[0].dtype), CPrinter().body(program.kernel));
}

std::string print_javascript_function(const ir::Program& program) {
  return fmt::format("(x) => {{\n{}  return bits;\n}}", JavaScriptPrinter().body(program.kernel));
}

std::string c_type(DType dtype) {
  if (dtype == DType::f32 || dtype == DType::f64) {
    return dtype == DType::f32 ? "float" : "double";
  }
  return dtype == DType::boolean
             ? "bool"
             : fmt::format("{}int{}_t", is_signed(dtype) ? "" : "u", bits_of(dtype));
}

}  // namespace variate::codegen
