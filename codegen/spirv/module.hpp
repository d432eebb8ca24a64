#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "variate/codegen/c_like/names.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::codegen::spirv {

/// As in "%x".
using Id = std::string;

/// The parts of a module that stand before its functions, and all of its names.
class Module {
 public:
  /// An id that shows in the binary under `name`. With no name it gets a number.
  Id name(std::string_view name);
  /// An id like `%then3`, for the assembly alone.
  Id number(const std::string& stem) { return "%" + names_.claim_numbered(stem); }

  /// The id of a type or a constant, which is declared when it is first asked for.
  Id declare(std::string_view hint, const std::string& instruction);
  /// A variable outside the functions. `initial` may be empty.
  Id variable(std::string_view hint, const Id& type, std::string_view storage,
              const Id& initial = {});
  void decorate(const std::string& instruction) { decorations_ += instruction + '\n'; }
  void require(const std::string& capability) { capabilities_.insert(capability); }

  /// Integers have no sign, f16 and bf16 are u16, and a line is an array.
  Id type(Type type);
  Id type(DType dtype) { return type(Type{dtype}); }
  Id array(const Id& element, u32 size);
  /// The element itself for a size of 1.
  Id vector(const Id& element, int size);
  Id pointer(std::string_view storage, const Id& pointee);
  Id constant(DType dtype, u64 bits);

  const std::set<std::string>& capabilities() const { return capabilities_; }
  /// The variables, each after a space.
  const std::string& variables() const { return variables_; }
  std::string text() const;

 private:
  Names names_{[](std::string_view word) { return word == "glsl"; }};
  std::map<std::string, Id> declared_;
  std::set<std::string> capabilities_;
  std::string variables_;
  std::string debug_names_;
  std::string decorations_;
  std::string declarations_;
};

}  // namespace variate::codegen::spirv
