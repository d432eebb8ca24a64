#include "variate/ir/front/control.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/evaluate.hpp"

namespace variate {
namespace {

/// `is_traced` says whether the bodies ran at all.
void branch(const Operand<bool>& condition, const std::function<void()>& then,
            const std::function<void()>& otherwise, bool is_traced) {
  ir::Builder& builder = ir::Builder::current(condition.where);
  const u64 with_branch = builder.steps() + 1;
  builder.add_if(condition.value, then, otherwise, condition.where);
  if (is_traced && builder.steps() == with_branch) {
    throw KernelError(condition.where,
                      "this if_ has nothing in it. A C++ return leaves only the lambda, and not "
                      "the kernel; put the work inside an if_ on the opposite condition. If its "
                      "body is left out by a C++ if, put that if around the if_");
  }
}

}  // namespace

void if_(const Operand<bool>& condition, const std::function<void()>& then) {
  branch(condition, then, [] {}, ir::constant_bits(condition.value, condition.where) != 0);
}

void if_(const Operand<bool>& condition, const std::function<void()>& then,
         const std::function<void()>& otherwise) {
  branch(condition, then, otherwise, !ir::constant_bits(condition.value, condition.where));
}

void loop(const std::function<void()>& body, SourceLine where) {
  ir::Builder::current(where).add_loop(body, where);
}

void break_(SourceLine where) {
  ir::Builder::current(where).add({.op = ir::Op::break_, .where = where});
}

void break_if(const Operand<bool>& condition) {
  if_(condition, [&] { break_(condition.where); });
}

void while_(const std::function<Value<bool>()>& condition, const std::function<void()>& body,
            SourceLine where) {
  const auto iteration = [&] {
    break_if(!Operand<bool>(condition(), where));
    body();
  };
  loop(iteration, where);
}

namespace ir {
namespace {

std::optional<u64> comptime_trip_count(AnyValue begin, AnyValue end, SourceLine where) {
  const DType dtype = begin.type().scalar;
  const std::optional<u64> first = constant_bits(begin, where);
  const std::optional<u64> last = constant_bits(end, where);
  if (!first || !last) {
    return std::nullopt;
  }
  const bool runs = evaluate(Op::lt, DType::boolean, dtype, {*first, *last}) != 0;
  return runs ? evaluate(Op::sub, dtype, dtype, {*last, *first}) : 0;
}

}  // namespace

void counted_loop(AnyValue begin, AnyValue end, Unroll unroll,
                  const std::function<void(AnyValue)>& body, SourceLine where) {
  if (unroll.copies < 1 || unroll.copies > max_unroll) {
    throw KernelError(
        where, fmt::format("cannot unroll by {}; choose 1 to {}", unroll.copies, max_unroll));
  }
  const auto copies = static_cast<u64>(unroll.copies);
  const std::optional<u64> trips = comptime_trip_count(begin, end, where);
  const auto plus = [&](AnyValue index, u64 step) {
    const DType dtype = index.type().scalar;
    return apply(Op::add, {index, constant(dtype, step & all_ones(dtype), where)}, where);
  };

  if (trips && *trips <= copies) {
    // A loop that runs once, so that a break in the body still leaves this loop and no other.
    const auto all_iterations = [&] {
      for (u64 k = 0; k < *trips; ++k) {
        body(plus(begin, k));
      }
      break_(where);
    };
    loop(all_iterations, where);
    return;
  }

  const AnyValue counter = declare_local(begin, "i", where);
  const auto unrolled_body = [&] {
    const AnyValue first = read_local(counter, where);
    for (u64 copy = 0; copy < copies; ++copy) {
      const AnyValue index = plus(first, copy);
      const bool may_end_here = copy == 0 || !trips || copy == *trips % copies;
      if (may_end_here) {
        break_if({Value<bool>(apply(Op::ge, {index, end}, where)), where});
      }
      body(index);
    }
    write_local(counter, plus(first, copies), where);
  };
  loop(unrolled_body, where);
}

}  // namespace ir
}  // namespace variate
