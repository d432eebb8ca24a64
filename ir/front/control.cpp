#include "variate/ir/front/control.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"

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
                      "the kernel; write return_(). If its body is left out by a C++ if, put that "
                      "if around the if_");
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
  ir::Builder& builder = ir::Builder::current(where);
  builder.add_loop([&] { builder.add_block(ir::Block::iteration, body); }, where);
}

void break_(SourceLine where) {
  ir::Builder::current(where).add({.op = ir::Op::break_, .where = where});
}

void break_if(const Operand<bool>& condition) {
  if_(condition, [&] { break_(condition.where); });
}

void continue_(SourceLine where) {
  ir::Builder::current(where).leave_block(ir::Block::iteration, where);
}

void continue_if(const Operand<bool>& condition) {
  if_(condition, [&] { continue_(condition.where); });
}

void return_(SourceLine where) {
  ir::Builder::current(where).leave_block(ir::Block::kernel, where);
}

void return_if(const Operand<bool>& condition) {
  if_(condition, [&] { return_(condition.where); });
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

/// The bounds and the step of a counted loop.
struct Count {
  AnyValue end;
  AnyValue step;
  SourceLine where;

  AnyValue operate(Op op, AnyValue a, AnyValue b) const { return apply(op, {a, b}, where); }
  AnyValue number(u64 bits) const {
    const DType dtype = end.type().scalar;
    return constant(dtype, bits & all_ones(dtype), where);
  }
  /// Chooses between what holds for a loop that counts up, and for one that counts down.
  AnyValue by_direction(AnyValue up, AnyValue down) const {
    const bool may_descend = is_signed(end.type().scalar);
    return may_descend ? apply(Op::select, {operate(Op::lt, step, number(0)), down, up}, where)
                       : up;
  }
  AnyValue magnitude(AnyValue up, AnyValue down) const {
    return change_type(Op::convert, unsigned_like(end.type().scalar), by_direction(up, down),
                       where);
  }

  AnyValue is_past(AnyValue index) const {
    return operate(Op::bit_or, operate(Op::eq, step, number(0)),
                   by_direction(operate(Op::ge, index, end), operate(Op::le, index, end)));
  }
  AnyValue distance(AnyValue index) const {
    return magnitude(operate(Op::sub, end, index), operate(Op::sub, index, end));
  }
  AnyValue stride() const { return magnitude(step, operate(Op::sub, number(0), step)); }
  AnyValue advance(AnyValue index, u64 steps) const {
    return operate(Op::add, index, operate(Op::mul, step, number(steps)));
  }

  std::optional<u64> comptime_trips(AnyValue begin) const {
    const std::optional<u64> length = constant_bits(distance(begin), where);
    const std::optional<u64> each = constant_bits(stride(), where);
    if (!length || !each) {
      return std::nullopt;
    }
    return constant_bits(is_past(begin), where) == 1U ? 0 : (*length - 1) / *each + 1;
  }
};

}  // namespace

void counted_loop(AnyValue begin, AnyValue end, AnyValue step, Unroll unroll,
                  const std::function<void(AnyValue)>& body, SourceLine where) {
  if (unroll.copies < 1 || unroll.copies > max_unroll) {
    throw KernelError(
        where, fmt::format("cannot unroll by {}; choose 1 to {}", unroll.copies, max_unroll));
  }
  Builder& builder = Builder::current(where);
  const auto copies = static_cast<u64>(unroll.copies);
  const Count count{end, step, where};
  const std::optional<u64> trips = count.comptime_trips(begin);
  const auto iterate = [&](AnyValue index) {
    builder.add_block(Block::iteration, [&] { body(index); });
  };

  if (trips && *trips <= copies) {
    // A loop that runs once, so that a break in the body still leaves this loop and no other.
    const auto all_iterations = [&] {
      for (u64 k = 0; k < *trips; ++k) {
        iterate(count.advance(begin, k));
      }
      break_(where);
    };
    builder.add_loop(all_iterations, where);
    return;
  }

  // A step longer than 1 could wrap round the end of the type, unless the end is far from there.
  const std::optional<u64> stride = constant_bits(count.stride(), where);
  const bool may_wrap =
      stride != 1U && constant_bits(count.is_past(count.advance(end, 1)), where) != 1U;
  const AnyValue counter = declare_local(begin, "i", where);
  const auto unrolled_body = [&] {
    const AnyValue first = read_local(counter, where);
    for (u64 copy = 0; copy < copies; ++copy) {
      const AnyValue index = count.advance(first, copy);
      const bool may_end_here = copy == 0 || !trips || copy == *trips % copies;
      if (may_end_here) {
        break_if({Value<bool>(count.is_past(index)), where});
      }
      iterate(index);
      if (may_wrap) {
        break_if(
            {Value<bool>(count.operate(Op::le, count.distance(index), count.stride())), where});
      }
    }
    write_local(counter, count.advance(first, copies), where);
  };
  builder.add_loop(unrolled_body, where);
}

void seal(const std::function<void()>& body) {
  Builder::current(SourceLine::here()).add_block(Block::sealed, body);
}

}  // namespace ir
}  // namespace variate
