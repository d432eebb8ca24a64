#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "variate/codegen/c_like/definitions.hpp"
#include "variate/codegen/c_like/expression.hpp"
#include "variate/codegen/c_like/names.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::codegen {

enum class Radix : u8 { decimal, hex };

/// One parameter of a generated kernel: a scalar, a buffer, or a buffer's size.
struct Slot {
  std::string name;
  /// Which of the program's parameters.
  std::size_t parameter = 0;
  bool is_size = false;
};

/// A buffer or a shared array.
struct Array {
  std::string name;
  /// Its indices are then u32, not u64.
  bool is_shared = false;
  /// Whether any atomic touches it, which in some languages changes its type and every access.
  bool is_atomic = false;
  /// The elements of a shared array.
  u32 size = 0;
  bool is_uniform = false;
  /// For one access of a line: see `Instruction::is_aligned`.
  bool is_aligned = false;
};

/// The identifiers of all that a body can refer to, each list in the order of the IR's.
struct Scope {
  Names names;
  ir::Tags tags = ir::Tags::off;
  std::vector<std::string> tables;
  std::vector<std::string> functions;
  std::vector<std::string> inputs;
  std::vector<Array> parameters;  ///< A scalar has only its name.
  std::vector<Array> shared;
  std::vector<std::string> buffer_sizes;
};

/// How one C-like language spells things. The printer decides what is declared, under which name
/// and in which order. Each operand is used once, so a spelling that needs one twice is a helper.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// Keywords, macros, and every name that the dialect's own text relies on.
  virtual bool is_reserved(std::string_view name) const = 0;
  /// Types and helpers. Only those that end up used are printed.
  virtual std::span<const Definition> prelude() const = 0;

  virtual Expression literal(DType dtype, u64 bits, Radix radix) const = 0;
  /// Any instruction that needs no name but its operands': an index of the grid, a scalar
  /// or subgroup operation, a select, or a line made or taken apart. `operand` is the first
  /// operand's dtype.
  virtual Expression operation(const ir::Instruction& instruction, DType operand,
                               std::span<const Expression> operands) const = 0;
  /// A spelling of a * b that shares its work with mul_hi(a, b), if the plain one would not.
  virtual std::optional<Expression> mul_beside_mul_hi(
      DType dtype, std::span<const Expression> operands) const = 0;
  /// The device's own approximation of an f32 function, if it has one.
  virtual std::optional<Expression> native(Native function, const Expression& x) const = 0;

  virtual Expression argument(const Scope& scope, std::size_t parameter) const {
    return {scope.parameters[parameter].name};
  }
  /// The index lies inside the table.
  virtual Expression lookup(const ir::Table& table, const std::string& name,
                            const Expression& index) const = 0;
  virtual Expression load(Type type, const Array& array, const Expression& index) const = 0;
  /// Yields the old value. The operands are the index, the value, and perhaps the expected value.
  virtual Expression atomic(Atomic operation, DType dtype, const Array& array,
                            std::span<const Expression> operands) const = 0;

  // Whole statements.
  virtual std::string store(Type type, const Array& array, const Expression& index,
                            const Expression& value) const = 0;
  virtual std::string declare_value(Type type, const std::string& name,
                                    const Expression& value) const = 0;
  virtual std::string declare_local(Type type, const std::string& name,
                                    const Expression& value) const = 0;
  virtual std::string break_if(const Expression& condition) const = 0;
  virtual std::string barrier() const = 0;

  // What comes before a function's opening brace.
  virtual std::string function_head(const std::string& name, std::span<const ir::Input> inputs,
                                    Type result) const = 0;
  virtual std::string kernel_attributes(const ir::Program& program) const = 0;
  virtual std::string kernel_head(const std::string& name, const ir::Program& program,
                                  std::span<const Slot> slots) const = 0;
  /// The statements that a kernel starts with.
  virtual std::vector<std::string> kernel_prologue() const { return {}; }
  /// The statements that start each function which a user includes, and the further ones for an
  /// entry point, which the user's code calls.
  virtual std::vector<std::string> included_prologue(const ir::Function& /*function*/) const {
    return {};
  }
  virtual std::vector<std::string> entry_prologue(std::span<const ir::Input> /*inputs*/) const {
    return {};
  }

  // Whole lines at the top level.
  /// The declarations after the header, for a language in which parameters are globals.
  virtual std::string interface(const ir::Program& /*program*/, const Scope& /*scope*/) const {
    return "";
  }
  /// Returns nothing for a table that is part of the interface.
  virtual std::optional<Definition> table(const ir::Table& table,
                                          const std::string& name) const = 0;
  virtual std::string shared_array(const Array& array, DType dtype) const = 0;

  /// A sentence for the header on how to compile and launch.
  virtual std::string usage(const ir::Program& program) const = 0;
  virtual std::string usage_of_functions(const ir::Program& program) const = 0;
  /// Adds whatever must surround all the definitions, such as the namespace `name`.
  virtual std::string enclose(const std::string& source, const std::string& name) const = 0;
  /// Keeps the names of `definitions` apart from those of any other source, and exposes `entries`.
  virtual std::string isolate(const std::string& source, std::span<const Definition> definitions,
                              const std::string& prefix,
                              std::span<const std::string> entries) const = 0;
};

}  // namespace variate::codegen
