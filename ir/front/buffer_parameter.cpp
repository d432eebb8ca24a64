#include "variate/ir/front/buffer_parameter.hpp"

#include <fmt/core.h>

#include "variate/ir/builder.hpp"
#include "variate/ir/suggest.hpp"

namespace variate {
namespace {

void refuse_access(u64 number, Access forbidden, std::string_view problem, SourceLine where) {
  const ir::Parameter& parameter = ir::Builder::current(where).program().parameters[number];
  if (parameter.access == forbidden) {
    throw KernelError(where, fmt::format("the buffer {} is {}; declare it InOut",
                                         in_quotes(parameter.name), problem));
  }
}

}  // namespace

AnyValue Index::widen(const Located& index) {
  const Type type = index.value.type();
  if (type != Type::none() && !is_integer(type.scalar)) {
    throw KernelError(index.where,
                      fmt::format("an index must be an integer, not {}; cast it", name_of(type)));
  }
  return cast(DType::u64, {index.value, index.where});
}

AnyBufferParameter::AnyBufferParameter(std::string_view name, DType dtype, Access access)
    : dtype_(dtype) {
  ir::Builder& builder = ir::Builder::current(SourceLine::here());
  number_ = builder.add_parameter({std::string(name), dtype, access});
  owner_ = builder.identity();
}

Value<u64> AnyBufferParameter::size(SourceLine where) const {
  check_owner(where);
  return Value<u64>(ir::Builder::current(where).add(
      {.op = ir::Op::buffer_size, .type = {DType::u64}, .immediate = number_, .where = where}));
}

AnyValue AnyBufferParameter::load(const Index& index, int count) const {
  check_owner(index.where);
  refuse_access(number_, Access::write, "an Out, which cannot be read", index.where);
  return ir::Builder::current(index.where)
      .add(
          {.op = ir::Op::load, .type = {dtype_, count}, .immediate = number_, .where = index.where},
          std::array{index.value});
}

void AnyBufferParameter::store(const Index& index, AnyValue value) const {
  check_owner(index.where);
  refuse_access(number_, Access::read, "an In, which cannot be written", index.where);
  ir::expect_type(value, {dtype_, value.type().width}, index.where);
  ir::Builder::current(index.where)
      .add({.op = ir::Op::store, .immediate = number_, .where = index.where},
           std::array{index.value, value});
}

void AnyBufferParameter::check_owner(SourceLine where) const {
  if (ir::Builder::current(where).identity() != owner_) {
    throw KernelError(where, "this buffer is another kernel's parameter; give this kernel its own");
  }
}

}  // namespace variate
