#include "variate/ir/front/front.hpp"

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "variate/ir/core/half.hpp"

namespace variate {
namespace {

/// What `body(i)` gives on the interpreter for each i below `count`.
template <class T, class Lambda>
std::vector<T> results(int count, const Lambda& body) {
  const Kernel kernel({.name = "results", .workgroup_size = 1},
                      [&](Out<T> out) { out[global_index()] = body(workgroup_index()); });
  const Buffer<T> out = test::reference().empty<T>(count);
  test::reference().launch(kernel, count, out);
  return out.read();
}

TEST_CASE("an element under a name keeps the value that it had") {
  const Kernel swap({.name = "swap", .workgroup_size = 1}, [](InOut<float> y) {
    const auto old = y[0];
    y[0] = y[1];
    y[1] = old;
    y[2] = y[3] = 7;
  });
  const Buffer<float> y = test::reference().upload<float>({10, 20, 30, 40});
  test::reference().launch(swap, 1, y);
  CHECK(y.read() == std::vector<float>{20, 10, 7, 7});
}

TEST_CASE("a copy that is made inside a loop may be assigned, and unrolling refuses no index") {
  for (const int unroll : {1, 4}) {
    const auto sum = [&](Value<u32> start) {
      const Line<u32> line = {1, 2, 3, 4};
      Var<u32> total(0);
      for_<u32>(0, 4, Unroll{unroll}, [&](Value<u32> i) {
        Value<u32> term = start;
        term = term + line[i + 1];
        total += term;
      });
      return total.read();
    };
    CHECK(results<u32>(2, sum) == std::vector<u32>{13, 17});
  }
}

TEST_CASE("a kernel reads buffers and scalars, and guards its tail") {
  const Kernel axpy("axpy", [](Value<float> a, In<float> x, InOut<float> y) {
    const Value<u64> i = global_index();
    if_(i < y.size(), [&] { y[i] += a * x[i]; });
  });
  const Device device = test::reference();
  const Buffer<float> y = device.upload<float>({10, 20, 30});
  device.launch(axpy, y.size(), 2.0F, device.upload<float>({1, 2, 3}), y);
  CHECK(y.read() == std::vector<float>{12, 24, 36});
}

TEST_CASE("locals carry values out of branches and round loops") {
  const auto collatz_steps = [](Value<u32> i) {
    Var<u32> n = i + 1;
    Var<u32> steps = 0;
    while_([&] { return n != 1; },
           [&] {
             if_(n % 2 == 0, [&] { n /= 2; }, [&] { n = 3 * n + 1; });
             steps += 1;
           });
    return steps.read();
  };
  CHECK(results<u32>(7, collatz_steps) == std::vector<u32>{0, 1, 7, 2, 5, 8, 16});
}

TEST_CASE("a value keeps what a local held when it was read") {
  const auto swapped = [](Value<u32> i) {
    Var<u32> a = i;
    Var<u32> b = 7;
    const Value<u32> old = a;
    a = b;
    b = old;
    return a * 10 + b;
  };
  CHECK(results<u32>(2, swapped) == std::vector<u32>{70, 71});
}

TEST_CASE("unrolling never changes what a loop does") {
  for (const int copies : {1, 2, 3, 5, 7, 8, 64}) {
    CAPTURE(copies);
    const auto digits = [&](Value<u32> stop, Value<i32> end) {
      Var<u32> text = 0;
      for_<i32>(-2, end, Unroll{copies}, [&](Value<i32> i) {
        break_if(i == cast<i32>(stop));
        text = text * 10 + cast<u32>(i + 3);
      });
      return text.read();
    };
    const auto breaks = [&](Value<u32> i) { return digits(i * 3, 5); };
    const auto ends = [&](Value<u32> i) { return digits(99, cast<i32>(i) * 2 - 3); };
    CHECK(results<u32>(3, breaks) == std::vector<u32>{12, 12345, 1234567});
    CHECK(results<u32>(4, ends) == std::vector<u32>{0, 1, 123, 12345});
  }
}

TEST_CASE("an unrolled loop ends at the top of its type") {
  for (const int copies : {1, 4, 300}) {
    const auto count = [&](Value<u32> i) {
      Var<u32> turns = 0;
      for_<u8>(cast<u8>(i) + 249, 255, Unroll{copies}, [&](Value<u8>) { turns += 1; });
      return turns.read();
    };
    CHECK(results<u32>(2, count) == std::vector<u32>{6, 5});
  }
}

TEST_CASE("lines work element by element") {
  const Kernel kernel({.name = "lines", .workgroup_size = 1}, [](In<i32> in, Out<float> out) {
    Var<Line<i32>> line = in.load_line(1, 4);
    line += Line<i32>{10, 20, 30, 40};
    const Line<i32> doubled = 2 * line - in[0];
    out.store_line(0, cast<float>(select(doubled > 50, doubled, -doubled)));
    out[4] = cast<float>(doubled[cast<u32>(in[2])]);
    out[5] = cast<float>(doubled[cast<u32>(in[4])]);
  });
  const Device device = test::reference();
  const Buffer<float> out = device.empty<float>(6);
  device.launch(kernel, 1, device.upload<i32>({1, 1, 2, 3, 4}), out);
  CHECK(out.read() == std::vector<float>{-21, -43, 65, 87, 65, 87});
}

TEST_CASE("functions are specialised on what they capture") {
  const auto power = [](Value<u32> base, int exponent) {
    const auto body = [&](Value<u32> x) {
      Value<u32> product = 1;
      for (int k = 0; k < exponent; ++k) {
        product = product * x;
      }
      return product;
    };
    return call({"power"}, body, base);
  };
  const auto sum = [&](Value<u32> i) { return power(i, 2) + power(i, 3) + power(i + 1, 2); };
  CHECK(results<u32>(3, sum) == std::vector<u32>{1, 6, 21});
}

int squarings_traced = 0;

Line<u32> squared(const Line<u32>& x) {
  ++squarings_traced;
  return x * x;
}

TEST_CASE("a plain function is traced once in a kernel for each type of argument") {
  const auto sum = [](Value<u32> i) {
    const Line<u32> pair = call({"squared"}, squared, call({"squared"}, squared, Line<u32>{i, 2}));
    return pair[0] + pair[1] + call({"squared"}, squared, Line<u32>{1, 1, i})[2];
  };
  for (const int traced : {2, 4}) {
    CHECK(results<u32>(3, sum) == std::vector<u32>{16, 18, 36});
    CHECK(squarings_traced == traced);
  }
}

TEST_CASE("a table clamps its index") {
  const Table<i16> table("primes", std::array<i16, 6>{2, 3, 5, 7, 11, -13}, 2);
  const auto second = [&](Value<u32> i) { return table.row(i)[1]; };
  CHECK(results<i16>(5, second) == std::vector<i16>{3, 7, -13, -13, -13});
}

TEST_CASE("f16 arithmetic rounds after each operation") {
  const auto sum = [](Value<u32> i) { return cast<f16>(i) + 2048 - 2048; };
  CHECK(results<f16>(4, sum) == std::vector{to_f16(0), to_f16(0), to_f16(2), to_f16(4)});
}

TEST_CASE("a select takes two literals, and a vector holds Vars") {
  const Kernel kernel({.name = "plain", .workgroup_size = 1}, [](In<float> x, Out<float> y) {
    std::vector<Var<float>> sums(2);
    sums.resize(3, 10.0F);
    sums.emplace_back(x[0]);
    for_<u32>(0, 3, [&](Value<u32> i) {
      sums[0] += select(x[i] > 0, 1.0F, 0.0F);
      sums[1] += cast<float>(select(x[i] > 0, 1, -2));
      std::swap(sums[2], sums[3]);
    });
    y.store_line(0, {sums[0], sums[1], sums[2], sums[3]});
    y.store_line(4, select(x.load_line(0, 2) > 0, 7.0F, 0));
  });
  const Buffer<float> y = test::reference().empty<float>(6);
  test::reference().launch(kernel, 1, test::reference().upload<float>({3, -1, 2}), y);
  CHECK(y.read() == std::vector<float>{2, 0, 3, 10, 7, 0});
}

}  // namespace
}  // namespace variate
