// Short chains of operations, which compilers merge or narrow, at edge values.

#include <map>
#include <numeric>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/conformance/edge_values.hpp"
#include "tests/runtime/conformance/experiment.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

using ir::Op;

constexpr std::array integers = {DType::i8,  DType::u8,  DType::i16, DType::u16,
                                 DType::i32, DType::u32, DType::i64, DType::u64};

struct Chain {
  std::string name;
  std::function<AnyValue(AnyValue)> apply;
};

AnyValue with_constant(Op op, AnyValue x, i64 number) {
  const DType dtype = x.type().scalar;
  return ir::apply(op, {x, ir::constant(dtype, number & ir::all_ones(dtype), {})}, {});
}

/// Each chain loads an operand of its own, as a value with several uses is seldom narrowed.
Experiment experiment_of(DType dtype, const std::vector<Chain>& chains, const Bits& operands) {
  const auto trace = [&] {
    const AnyArray in = AnyArray::buffer("in", dtype, Access::read);
    const AnyArray out = AnyArray::buffer("out", DType::u32, Access::write);
    for (std::size_t row = 0; row < chains.size(); ++row) {
      const Value<u64> place = global_index() + row * operands.size();
      const Value<u64> result = cast<u64>(chains[row].apply(in.load(place)));
      out.store(2 * place, cast<u32>(result).any());
      out.store(2 * place + 1, cast<u32>(result >> 32).any());
    }
  };
  Bits in;
  for (std::size_t row = 0; row < chains.size(); ++row) {
    in.insert(in.end(), operands.begin(), operands.end());
  }
  return {Kernel({.name = "chains", .workgroup_size = 4}, trace),
          operands.size(),
          {in, Bits(2 * in.size())}};
}

void check_chains(DType dtype, const std::vector<Chain>& chains) {
  Bits operands = edge_values(dtype);
  if (is_integer(dtype)) {
    operands.insert(operands.end(), {32, 64, 181});
  }
  operands.resize((operands.size() / 4 + 1) * 4);
  const Experiment experiment = experiment_of(dtype, chains, operands);
  const Bits expected = experiment.run(reference()).back();
  for (const Device& device : conforming_devices()) {
    if (dtype == DType::f64 && !device.info().has_f64) {
      continue;
    }
    const Bits actual = experiment.run(device).back();
    std::string faults;
    for (std::size_t k = 0; k < actual.size(); ++k) {
      if (actual[k] != expected[k]) {
        faults += fmt::format("\n{} {}, of {}: word {} is {:#x}, not {:#x}", name_of(dtype),
                              chains[k / 2 / operands.size()].name,
                              show(dtype, operands[k / 2 % operands.size()]), k % 2, actual[k],
                              expected[k]);
      }
    }
    CHECK_MESSAGE(faults.empty(), label(device), faults);
  }
}

TEST_CASE("an integer that was a float is cut to its low bits, and does not saturate again") {
  std::vector<Chain> chains;
  for (const DType wide : integers) {
    for (const DType narrow : integers) {
      if (bits_of(narrow) < bits_of(wide)) {
        chains.push_back({fmt::format("to {} to {}", name_of(wide), name_of(narrow)),
                          [=](AnyValue x) { return cast(narrow, cast(wide, x)); }});
      }
    }
  }
  check_chains(DType::f32, chains);
  check_chains(DType::f64, chains);
}

TEST_CASE("narrow arithmetic wraps before it is widened") {
  std::vector<Chain> chains;
  for (const DType narrow : std::span(integers).first(6)) {
    for (const auto& step : {std::pair{Op::mul, -4}, {Op::mul, -1}, {Op::add, 75}, {Op::shl, 2}}) {
      chains.push_back(
          {fmt::format("to {}, {} {}", name_of(narrow), ir::info(step.first).name, step.second),
           [=](AnyValue x) { return with_constant(step.first, cast(narrow, x), step.second); }});
    }
  }
  check_chains(DType::u64, chains);
  check_chains(DType::i8, chains);
}

TEST_CASE("a narrow minimum or maximum can be compared with its operand") {
  std::vector<Chain> chains;
  for (const Op op : {Op::min, Op::max}) {
    const auto is_not_zero = [=](AnyValue x) {
      const AnyValue zero = ir::apply(Op::sub, {x, x}, {});
      return cast(DType::boolean, ir::apply(op, {zero, x}, {}));
    };
    chains.push_back({fmt::format("{} with x - x", ir::info(op).name), is_not_zero});
  }
  for (const DType narrow : std::span(integers).first(4)) {
    check_chains(narrow, chains);
  }
}

TEST_CASE("division by a constant holds up to the greatest dividend") {
  std::vector<Chain> chains;
  for (const Op op : {Op::div, Op::rem}) {
    for (const i64 divisor : {3, 7, 14, 19, 141, 641, 5439, 5983, -7}) {
      chains.push_back({fmt::format("{} {}", ir::info(op).name, divisor),
                        [=](AnyValue x) { return with_constant(op, x, divisor); }});
    }
  }
  for (const DType dtype : integers) {
    check_chains(dtype, chains);
  }
}

TEST_CASE_TEMPLATE("a narrow index wraps before it is added to an address", Index, u8, u16) {
  constexpr u64 size = u64{std::numeric_limits<Index>::max()} + 1;
  const Kernel kernel("rotate", [](In<u8> in, Out<u8> out) {
    const Value<u64> i = global_index();
    if_(i < out.size(), [&] { out[i] = in[cast<u64>(cast<Index>(i + 75))]; });
  });
  std::vector<u8> values(size + 75, 2);
  std::fill_n(values.begin(), size, 1);
  for (const Device& device : conforming_devices()) {
    const Buffer<u8> out = device.empty<u8>(size);
    device.launch(kernel, size, device.upload(values), out);
    CHECK_MESSAGE((out.read() == std::vector<u8>(size, 1)), label(device));
  }
}

TEST_CASE("two indices that are worked out alike are not taken for one") {
  using X = Value<u64>;
  const std::map<std::string, std::function<X(X)>> forms = {
      {"rem", [](X x) { return x % 5439; }},
      {"rem by a variable", [](X x) { return 5000 % x; }},
      {"rem in 32 bits", [](X x) { return cast<u64>(cast<u32>(x) % 5439); }},
      {"signed rem", [](X x) { return cast<u64>(cast<i64>(x) % 5439); }},
      {"div", [](X x) { return x / 3; }},
      {"mul_hi", [](X x) { return mul_hi(x, X(u64{1} << 62 | 1)); }},
      {"min", [](X x) { return min(x, 5000); }},
      {"mask", [](X x) { return x & 1023; }},
      {"shift", [](X x) { return x >> 2; }},
      {"popcount", [](X x) { return popcount(x); }},
      {"float", [](X x) { return cast<u64>(cast<float>(x) * 0.5F); }}};
  Bits values(5439);
  std::iota(values.begin(), values.end(), 1000);
  for (const auto& form : forms) {
    const Kernel kernel("gather", [&](In<u64> in, Out<u64> out) {
      const X i = global_index();
      out[i] = in[form.second(out.size())] + in[form.second(in[i])];
    });
    const Experiment experiment{kernel, 256, {values, Bits(256)}};
    const Bits expected = experiment.run(reference()).back();
    for (const Device& device : conforming_devices()) {
      CHECK_MESSAGE((experiment.run(device).back() == expected), form.first, " on ", label(device));
    }
  }
}

}  // namespace
}  // namespace variate::test
