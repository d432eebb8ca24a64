#include <algorithm>
#include <thread>

#include <doctest/doctest.h>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/verify.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {
namespace {

using ir::Op;

template <class Lambda>
ir::Program traced(const Lambda& body) {
  return Kernel({"k", {"out", "x", "y"}}, body).program();
}

std::ptrdiff_t count(const ir::Program& program, Op op) {
  return std::ranges::count(program.kernel.instructions, op, &ir::Instruction::op);
}

ir::Instruction& first(ir::Program& program, Op op) {
  return *std::ranges::find(program.kernel.instructions, op, &ir::Instruction::op);
}

Value<float> square(Value<float> x) {
  return call({"square", {"v"}}, [](Value<float> v) { return v * v; }, x);
}

void sum_squares(Out<float> out, Value<float> x, Value<u32> y) {
  Var<float> sum(0, "sum");
  for_<u32>(0, y, [&](Value<u32> i) { sum += square(x).named("term") * cast<float>(i); });
  out[0] = sum;
}

TEST_CASE("the printer shows a program, with invariants hoisted out of its loop") {
  CHECK(ir::print(traced(sum_squares)) == R"(function square(v: f32) -> f32 {
  %1: f32 = mul v, v
  return %1
}

kernel k(out: out f32, x: f32, y: u32) workgroup_size=256 math=exact {
  %sum.6: f32 = local 0
  %i.7: u32 = local 0
  %term.8: f32 = call square, x
  loop {
    %10: u32 = read %i.7
    %11: bool = ge %10, y
    if %11 {
      break
    }
    %14: f32 = read %sum.6
    %15: f32 = convert %10
    %16: f32 = mul %term.8, %15
    %17: f32 = add %14, %16
    write %sum.6, %17
    %19: u32 = add %10, 1
    write %i.7, %19
  }
  %21: f32 = read %sum.6
  store out, 0, %21
}
)");
}

TEST_CASE("constants and integer identities fold") {
  const ir::Program folded = traced([](Out<u32> out, Value<u32> x) {
    const Value<u32> zero = Value<u32>(6) * 7 - 42;
    out[0] = select(zero == 0, ((x + zero) * 1 >> zero) | (x & zero), x / 3);
  });
  CHECK(ir::print(folded) == ir::print(traced([](Out<u32> out, Value<u32> x) { out[0] = x; })));
}

TEST_CASE("there is no float algebra") {
  const ir::Program program =
      traced([](Out<float> out, Value<float> x) { out[0] = (x + 0) * 1 + x * 0 - (x - x); });
  CHECK(count(program, Op::add) == 2);
  CHECK(count(program, Op::mul) == 2);
  CHECK(count(program, Op::sub) == 2);
}

TEST_CASE("equal values merge, but not across a write or out of a branch") {
  const ir::Program program = traced([](InOut<u32> out, Value<u32> x) {
    if_(x > 1, [&] { out[0] = x * x; });
    out[1] = x * x + out[0];
    out[2] = x * x + out[0];
  });
  CHECK(count(program, Op::mul) == 2);
  CHECK(count(program, Op::load) == 2);
}

TEST_CASE("dead values, locals, loops, functions and tables go") {
  const ir::Program program = traced([](Out<float> out, Value<float> x) {
    const Table<float> table("unused", std::array{1.0F, 2.0F});
    Var<float> unused = x;
    while_([&] { return unused < 9; }, [&] { unused = square(unused) + table[local_index()]; });
    loop([&] {
      out[0] = x;
      break_();
      out[1] = x;
    });
  });
  CHECK(ir::print(program) ==
        ir::print(traced([](Out<float> out, Value<float> x) { out[0] = x; })));
}

TEST_CASE("what follows a branch that breaks either way goes") {
  const auto stores_after = [](bool else_breaks) {
    const ir::Program program = traced([&](Out<u32> out, Value<u32> x) {
      loop([&] {
        if_(x < 5, [] { break_(); }, [&] { break_if(Value<bool>(else_breaks) || x == 7); });
        out[0] = x;
      });
    });
    return count(program, Op::store);
  };
  CHECK(stores_after(true) == 0);
  CHECK(stores_after(false) == 1);
}

TEST_CASE("a call that may not end stays behind the break that guards it") {
  const auto halvings = [](Value<u32> n) {
    Var<u32> rest = n;
    while_([&] { return rest % 2 == 0; }, [&] { rest /= 2; });
    return rest.read();
  };
  ir::Program program = traced([&](Out<u32> out, Value<u32> x) {
    for_<u32>(0, x, [&](Value<u32> i) { out[i] = call({"odd_part"}, halvings, x); });
  });
  const auto is_call = [&](ir::ValueId id) { return program.kernel[id].op == Op::call; };
  CHECK(std::ranges::any_of(first(program, Op::loop).regions[0], is_call));
}

TEST_CASE("full unrolling leaves no loop, and makes the index comptime") {
  std::vector<u32> seen;
  const ir::Program program = traced([&](Out<u32> out) {
    for_<u32>(2, 5, Unroll{8}, [&](Value<u32> i) {
      seen.push_back(i.comptime().value());
      out[i] = i;
    });
  });
  CHECK(seen == std::vector<u32>{2, 3, 4});
  CHECK(count(program, Op::loop) == 0);
}

TEST_CASE("the source does not depend on the order of evaluation, nor on the thread") {
  const auto source = [](bool left_first) {
    return ir::print(traced([&](InOut<float> out, Value<float> x) {
      const auto left = [&] { return square(out[0] + 1); };
      const auto right = [&] {
        return call({"half"}, [](Value<float> v) { return v / 2; }, out[1] * x);
      };
      const Value<float> early = left_first ? left() : right();
      const Value<float> late = left_first ? right() : left();
      out[2] = left_first ? early - late : late - early;
    }));
  };
  std::string from_thread;
  std::jthread([&] { from_thread = source(false); }).join();
  CHECK(source(true) == from_thread);
}

TEST_CASE("a rewrite keeps a program as it is, replaces by rule, and inlines") {
  const ir::Program program = traced(sum_squares);
  const auto keep = [](const ir::Instruction&, auto) { return std::optional<AnyValue>(); };
  CHECK(ir::print(ir::rewrite(program, keep)) == ir::print(program));

  const auto subtract = [](const ir::Instruction& old, auto operands) -> std::optional<AnyValue> {
    if (old.op != Op::add || !is_float(old.type.scalar)) {
      return std::nullopt;
    }
    return (Value<float>(operands[0]) - Value<float>(operands[1])).any();
  };
  CHECK(count(ir::rewrite(program, subtract), Op::sub) == 1);

  const ir::Program inlined = ir::inline_functions(program);
  CHECK(inlined.functions.empty());
  CHECK(count(inlined, Op::mul) == 2);
}

TEST_CASE("the verifier catches what a wrong pass might leave") {
  ir::Program program = traced(sum_squares);
  CHECK_NOTHROW(ir::verify(program));
  ir::Region& body = program.kernel.body;
  SUBCASE("a wrong type") {
    first(program, Op::mul).type = {DType::f64};
  }
  SUBCASE("a use before its definition") {
    std::ranges::reverse(body);
  }
  SUBCASE("a use outside its region") {
    first(program, Op::store).operands[1] = first(program, Op::write).operands[1];
  }
  SUBCASE("a local as a value") {
    first(program, Op::store).operands[1] = first(program, Op::write).operands[0];
  }
  SUBCASE("a lost instruction") {
    body.pop_back();
  }
  SUBCASE("a missing function") {
    program.functions.clear();
  }
  SUBCASE("a store to an input") {
    program.parameters[0].access = Access::read;
  }
  CHECK_THROWS_AS(ir::verify(program), InternalError);
}

}  // namespace
}  // namespace variate
