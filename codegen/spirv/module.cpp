#include "variate/codegen/spirv/module.hpp"

#include <fmt/core.h>

#include "variate/ir/text/print.hpp"

namespace variate::codegen::spirv {

Id Module::name(std::string_view name) {
  if (name.empty()) {
    return number("t");
  }
  const std::string identifier = names_.claim(name);
  debug_names_ += fmt::format("OpName %{0} \"{0}\"\n", identifier);
  return "%" + identifier;
}

Id Module::declare(std::string_view hint, const std::string& instruction) {
  Id& id = declared_[instruction];
  if (id.empty()) {
    id = "%" + names_.claim(hint);
    declarations_ += fmt::format("{} = {}\n", id, instruction);
  }
  return id;
}

Id Module::variable(std::string_view hint, const Id& type, std::string_view storage,
                    const Id& initial) {
  const Id place = pointer(storage, type);
  Id id = name(hint);
  declarations_ += fmt::format("{} = OpVariable {} {}{}{}\n", id, place, storage,
                               initial.empty() ? "" : " ", initial);
  variables_ += " " + id;
  return id;
}

Id Module::type(Type type) {
  if (type.is_line()) {
    return array(this->type(type.scalar), type.width);
  }
  const int bits = bits_of(type.scalar);
  if (type.scalar == DType::boolean) {
    return declare("bool", "OpTypeBool");
  }
  const bool is_real = is_float(type.scalar) && !is_narrow_float(type.scalar);
  const std::string_view kind = is_real ? "Float" : "Int";
  if (bits != 32) {
    require(fmt::format("{}{}", kind, bits));
  }
  return declare(name_of(is_real ? type.scalar : unsigned_like(type.scalar)),
                 fmt::format("OpType{} {}{}", kind, bits, is_real ? "" : " 0"));
}

Id Module::array(const Id& element, u32 size) {
  return declare(fmt::format("{}x{}", element, size),
                 fmt::format("OpTypeArray {} {}", element, constant(DType::u32, size)));
}

Id Module::vector(const Id& element, int size) {
  return size == 1 ? element
                   : declare(fmt::format("vec{}_{}", size, element),
                             fmt::format("OpTypeVector {} {}", element, size));
}

Id Module::pointer(std::string_view storage, const Id& pointee) {
  return declare(fmt::format("{}_{}", storage, pointee),
                 fmt::format("OpTypePointer {} {}", storage, pointee));
}

Id Module::constant(DType dtype, u64 bits) {
  const Id scalar = type(dtype);
  if (dtype == DType::boolean) {
    return bits != 0 ? declare("true", "OpConstantTrue " + scalar)
                     : declare("false", "OpConstantFalse " + scalar);
  }
  if (!is_float(dtype) || is_narrow_float(dtype)) {
    return declare(fmt::format("{}_{}", scalar, bits),
                   fmt::format("OpConstant {} {}", scalar, bits));
  }
  // Raw words, since the assembler reads a float by the locale.
  std::string words = fmt::format("!{:#x}", static_cast<u32>(bits));
  if (dtype == DType::f64) {
    words += fmt::format(" !{:#x}", bits >> 32);
  }
  const std::string decimal = ir::print_scalar(dtype, bits);
  return declare(fmt::format("{}_{}{}", scalar, decimal.starts_with('-') ? "minus" : "", decimal),
                 fmt::format("OpConstant {} {} ; {}", scalar, words, decimal));
}

std::string Module::text() const {
  return fmt::format("{}\n{}\n{}", debug_names_, decorations_, declarations_);
}

}  // namespace variate::codegen::spirv
