#include "variate/ir/front/any_array.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate {

using ir::Builder;
using ir::Op;

AnyValue Index::widen(const Located& index) {
  const Type type = index.value.type();
  if (type != Type::none() && !is_integer(type.scalar)) {
    throw KernelError(index.where,
                      fmt::format("an index must be an integer, not {}; cast it", name_of(type)));
  }
  return cast(DType::u64, {index.value, index.where});
}

AnyArray::AnyArray(DType dtype, u64 number, bool is_shared, SourceLine where)
    : dtype_(dtype),
      number_(number),
      is_shared_(is_shared),
      owner_(Builder::current(where).identity()) {}

AnyArray AnyArray::buffer(std::string_view name, DType dtype, Access access) {
  const SourceLine here = SourceLine::here();
  return {dtype, Builder::current(here).add_parameter({std::string(name), dtype, access}), false,
          here};
}

AnyArray AnyArray::shared(std::string_view name, DType dtype, u32 size, SourceLine where) {
  if (size == 0) {
    throw KernelError(where, "a shared array cannot be empty; give it a size");
  }
  return {dtype, Builder::current(where).add_shared({std::string(name), dtype, size}, where), true,
          where};
}

AnyArray AnyArray::scratch(DType dtype, u32 size, SourceLine where) {
  return {dtype, Builder::current(where).scratch_array(dtype, size, where), true, where};
}

AnyArray AnyArray::with_aligned_lines() const {
  AnyArray aligned = *this;
  aligned.has_aligned_lines_ = true;
  return aligned;
}

Value<u64> AnyArray::size(SourceLine where) const {
  check_owner(where);
  Builder& builder = Builder::current(where);
  if (is_shared_) {
    return builder.program().shared[number_].size;
  }
  return Value<u64>(builder.add(
      {.op = Op::buffer_size, .type = {DType::u64}, .immediate = number_, .where = where}));
}

bool AnyArray::is_readable(SourceLine where) const {
  check_owner(where);
  return is_shared_ ||
         Builder::current(where).program().parameters[number_].access != Access::write;
}

AnyValue AnyArray::load(const Index& index, int count) const {
  refuse(Access::write, "an Out, which cannot be read", index.where);
  const ir::Instruction load{.op = is_shared_ ? Op::load_shared : Op::load,
                             .type = {dtype_, count},
                             .immediate = number_,
                             .where = index.where,
                             .is_aligned = has_aligned_lines_ && count > 1};
  return Builder::current(index.where).add(load, std::array{place(index)});
}

void AnyArray::store(const Index& index, AnyValue value) const {
  refuse(Access::read, "an In, which cannot be written", index.where);
  ir::expect_type(value, {dtype_, value.type().width}, index.where);
  const ir::Instruction store{.op = is_shared_ ? Op::store_shared : Op::store,
                              .immediate = number_,
                              .where = index.where,
                              .is_aligned = has_aligned_lines_ && value.type().is_line()};
  Builder::current(index.where).add(store, std::array{place(index), value});
}

AnyValue AnyArray::update(Atomic atomic, const Index& index,
                          std::initializer_list<AnyValue> values) const {
  refuse(Access::read, "an In, which an atomic cannot update", index.where);
  refuse(Access::write, "an Out, which an atomic cannot read", index.where);
  check_atomic(atomic, index.where);
  std::vector<AnyValue> operands = {place(index)};
  operands.insert(operands.end(), values);
  const ir::Instruction update{.op = is_shared_ ? Op::atomic_shared : Op::atomic,
                               .type = {dtype_},
                               .immediate = number_,
                               .where = index.where,
                               .atomic = atomic};
  return Builder::current(index.where).add(update, operands);
}

void AnyArray::check_owner(SourceLine where) const {
  if (Builder::current(where).identity() != owner_) {
    throw KernelError(where, "this array belongs to another kernel; give this kernel its own");
  }
}

void AnyArray::refuse(Access access, std::string_view problem, SourceLine where) const {
  check_owner(where);
  const std::vector<ir::Parameter>& parameters = Builder::current(where).program().parameters;
  if (!is_shared_ && parameters[number_].access == access) {
    throw KernelError(where, fmt::format("the buffer {} is {}; declare it InOut",
                                         in_quotes(parameters[number_].name), problem));
  }
}

void AnyArray::check_atomic(Atomic atomic, SourceLine where) const {
  if (size_of(dtype_) < 4) {
    throw KernelError(where, fmt::format("no atomic updates {}; keep this array in {}, and convert "
                                         "it afterwards",
                                         dtype_text(dtype_),
                                         dtype_text(is_float(dtype_) ? DType::f32 : DType::i32)));
  }
  if (is_float(dtype_) && atomic != Atomic::add) {
    throw KernelError(where,
                      "the only atomic on a float is add; for the others, keep the array in "
                      "an integer type, and bit_cast");
  }
  if (is_float(dtype_) && Builder::current(where).program().math == Math::exact) {
    throw KernelError(where,
                      "atomic adds of floats land in any order, so their sum is not "
                      "reproducible; use reduce or an integer atomic, or set Math::fast in "
                      "the kernel's header");
  }
}

AnyValue AnyArray::place(const Index& index) const {
  return is_shared_ ? cast(DType::u32, {index.value, index.where}) : index.value;
}

}  // namespace variate
