#include "variate/ir/core/limits.hpp"

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate {
namespace {

bool mentions(const std::string& message, const std::string& part) {
  INFO(message);
  return message.find(part) != std::string::npos;
}

Kernel chain_of(u64 operations) {
  return {"chain", [&](InOut<u32> x) {
            Value<u32> sum = x[0];
            for (u64 k = 2; k < operations; ++k) {
              sum = sum * sum;
            }
            x[0] = sum;
          }};
}

TEST_CASE("a kernel may have exactly as many operations as the limit says") {
  CHECK_NOTHROW(chain_of(ir::max_operations));
  CHECK(mentions(test::input_error([] { chain_of(ir::max_operations + 1); }),
                 "'chain' has more than 50000 operations"));
}

TEST_CASE("unrolls within unrolls are refused before they are all traced") {
  u64 bodies = 0;
  const auto body = [&](InOut<u32> x) {
    const auto unrolled = [](const auto& inner) { for_<u32>(0, 1024, Unroll{1024}, inner); };
    unrolled([&](Value<u32>) {
      unrolled([&](Value<u32>) {
        unrolled([&](Value<u32> k) {
          ++bodies;
          x[k] = x[0] * x[1];
        });
      });
    });
  };
  CHECK(mentions(test::input_error([&] { Kernel("cube", body); }), "unroll less"));
  CHECK(bodies < 200'000);
}

Value<u32> doubling(Value<u32> x, int depth) {
  if (depth == 0) {
    return x * x;
  }
  const auto twice = [&](Value<u32> y) { return doubling(doubling(y, depth - 1), depth - 1); };
  return call({"doubling"}, twice, x);
}

TEST_CASE("calls count as their bodies") {
  const auto trace = [](int depth) {
    Kernel("calls", [&](Out<u32> y) { y[0] = doubling(local_index(), depth); });
  };
  CHECK_NOTHROW(trace(10));
  CHECK(mentions(test::input_error([&] { trace(16); }), "with those of all its calls"));
}

TEST_CASE("calls within calls are refused before they are all traced") {
  const auto body = [](Out<u32> y) { y[0] = doubling(local_index(), 60); };
  CHECK(mentions(test::input_error([&] { Kernel("calls", body); }), "unroll less"));
}

template <int depth>
Value<u32> plain_doubling(Value<u32> x) {
  if constexpr (depth == 0) {
    return x * x;
  } else {
    const Value<u32> once = call({"doubling"}, plain_doubling<depth - 1>, x);
    return call({"doubling"}, plain_doubling<depth - 1>, once);
  }
}

TEST_CASE("a plain function counts at each call, though it is traced once") {
  const auto body = [](Out<u32> y) { y[0] = plain_doubling<24>(local_index()); };
  CHECK(mentions(test::input_error([&] { Kernel("calls", body); }), "unroll less"));
}

/// Counts the levels at which x is still above the level's number.
Kernel nested(u32 levels) {
  return {{.name = "nested", .workgroup_size = 64}, [&](InOut<u32> x) {
            const Value<u32> own = x[local_index()];
            Var<u32> count(0);
            std::function<void(u32)> nest = [&](u32 level) {
              if (level < levels) {
                if_(own > level, [&] {
                  count += 1;
                  nest(level + 1);
                });
              }
            };
            nest(0);
            x[local_index()] = count;
          }};
}

TEST_CASE("every device takes the deepest nesting, and one level more is refused") {
  std::vector<u32> values;
  std::vector<u32> expected;
  for (u32 k = 0; k < 64; ++k) {
    values.push_back(k);
    expected.push_back(std::min<u32>(k, ir::max_nesting));
  }
  const Kernel deepest = nested(ir::max_nesting);
  for (const Device& device : test::conforming_devices()) {
    INFO(test::label(device));
    const Buffer<u32> x = device.upload(values);
    device.launch(deepest, 64, x);
    CHECK(x.read() == expected);
  }
  CHECK(mentions(test::input_error([] { nested(ir::max_nesting + 1); }), "48 is the limit"));
}

TEST_CASE("a table that is too large for a kernel is refused") {
  const Table<u32> table("vast", std::vector<u32>((1 << 20) + 1));
  const auto body = [&](Out<u32> y) { y[0] = table[local_index()]; };
  CHECK(mentions(test::input_error([&] { Kernel("k", body); }), "pass it as a buffer"));
}

TEST_CASE("a kernel that grows too large for its target is told why") {
  const Kernel kernel("fused", [](InOut<float> x) {
    Value<float> sum = x[0];
    for (int k = 0; k < 10'000; ++k) {
      sum = fma(sum, sum, sum);
    }
    x[0] = sum;
  });
  const std::string message = test::input_error([&] { emit(kernel, Target::spirv_assembly); });
  CHECK(message.starts_with("'fused' has grown past 400000 instructions with what this target"));
}

TEST_CASE("a call takes as many arguments as every target allows") {
  const auto with_arguments = [](u64 count) {
    return Kernel("wide", [&](InOut<u32> x) {
      const std::vector<AnyValue> arguments(count, Value<u32>(x[0]).any());
      const auto last = [](std::span<const AnyValue> inputs) { return inputs.back(); };
      x[0] = Value<u32>(ir::trace_call({"last"}, arguments, last));
    });
  };
  CHECK_NOTHROW(emit(with_arguments(ir::max_call_arguments), Target::spirv));
  CHECK(mentions(test::input_error([&] { with_arguments(ir::max_call_arguments + 1); }),
                 "255 is the limit"));
}

TEST_CASE("only a function from one f32 to an f32 can be native") {
  const auto refuses = [](const auto& body) {
    return mentions(test::input_error([&] { Kernel("native", body); }), "leave out `native`");
  };
  const FunctionHeader header{.name = "my_log", .native = Native::log};
  CHECK(refuses([&](Out<float> y) { y[0] = call(header, [] { return Value<float>(1); }); }));
  CHECK(refuses([&](InOut<float> y) { y[0] = call(header, std::plus(), y[0], y[1]); }));
  CHECK(refuses([&](InOut<double> y) { y[0] = call(header, std::negate(), y[0]); }));
}

TEST_CASE("a launch of 2^31 workgroups is refused") {
  const Kernel kernel({.name = "idle", .workgroup_size = 2}, [] {});
  CHECK(mentions(test::input_error([&] { test::reference().launch(kernel, u64{1} << 32); }),
                 "more than 2147483647 workgroups"));
}

}  // namespace
}  // namespace variate
