#include "tests/runtime/awkward_kernels.hpp"

#include <algorithm>

#include "tests/runtime/conformance/dice.hpp"
#include "tests/runtime/conformance/edge_values.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

using Word = Value<u32>;

Experiment with_names() {
  const std::vector<std::string> names = {
      "loop",     "half", "main",   "__x",       "größe",      "a\"b\nc",      "_",    "target",
      "self",     "u32",  "select", "arguments", "tables",     "launched",     "vec2", "zero",
      "rotl_u32", "min",  "mat2x2", "vec3h",     "texture_2d", "RAY_FLAG_NONE"};
  const Kernel kernel({.name = "fn\n*/ \"x\" \u2028", .workgroup_size = 1}, [&] {
    const AnyArray out = AnyArray::buffer("var", DType::u32, Access::write);
    const Shared<u32> cell("workgroup", 1);
    cell[0] = 5;
    Word sum = cell[0];
    for (const std::string& name : names) {
      const Table<u32> table(name, std::array{1U, 2U, static_cast<u32>(name.size())});
      const auto body = [&](Word x) { return (rotl(x, 3) + table[x]).named(name); };
      sum = (call({name, {name}}, body, sum) ^ Word::declare(name)).named(name);
      const Var<u32> local(sum, name);
      sum = local;
    }
    out.store(0, sum.any());
  });
  std::vector<Bits> arguments(names.size() + 1, Bits{0x12345});
  return {kernel, 1, arguments};
}

Experiment with_literals(DType dtype) {
  Bits values = edge_values(dtype);
  if (dtype == DType::f32) {
    // The shortest digits of this one round to its neighbour by way of f64.
    values.push_back(0x15ae43fd);
    const Bits random = Dice(1).bits(dtype, 100);
    values.insert(values.end(), random.begin(), random.end());
  }
  const Kernel kernel({.name = "literals", .workgroup_size = 1}, [&] {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    for (std::size_t k = 0; k < values.size(); ++k) {
      out.store(k, ir::constant(dtype, values[k], {}));
    }
  });
  // Under fast math no `keep` stands between a float and its literal.
  auto fast = std::make_shared<ir::Program>(kernel.program());
  fast->math = Math::fast;
  return {Kernel(fast), 1, {Bits(values.size())}};
}

template <class T>
Experiment with_constant_operands() {
  constexpr T lowest = std::numeric_limits<T>::min();
  constexpr auto all = static_cast<T>(-1);
  const Bits& edges = edge_values(dtype_of<T>());
  const Kernel kernel({.name = "constants", .workgroup_size = 1}, [&](In<T> in, Out<T> out) {
    const Value<T> x = in[global_index()];
    const Value<T> y = in[0];
    const Line<bool> opens_template = {x < y, x > 7};
    const Value<bool> picked =
        call({"pick"}, [](const Line<bool>& b) { return b[0] ^ b[1]; }, opens_template);
    out.store_line(global_index() * 12, {x / 0, x % 0, x / all, x % all, x % 7, lowest / x, x << 32,
                                         x >> 77, x << all, all << x, lowest - x, cast<T>(picked)});
  });
  return {kernel, edges.size(), {edges, Bits(12 * edges.size())}};
}

Experiment with_workgroups() {
  const Kernel kernel({.name = "meet", .workgroup_size = 8}, [](In<u8> turns, InOut<i32> out) {
    const Shared<i32> cell("cell", 1);
    const Shared<u64> wide("wide", 8);
    if_(local_index() == 0, [&] { cell[0] = 0; });
    if_(local_index() == 8, [&] { wide[99] = 0; });
    wide[local_index()] = global_index() << 31;
    for_<u64>(0, cast<u64>(turns[workgroup_index()]) / turns.size(), [&](Value<u64> turn) {
      barrier();
      cell[0].compare_exchange(cast<i32>(turn), cast<i32>(turn) + 1);
    });
    barrier();
    out[global_index()].compare_exchange(0, cell[0] + cast<i32>(wide[7 - local_index()] >> 30));
  });
  return {kernel, 24, {Bits{0, 9, 200}, Bits(24)}};
}

}  // namespace

std::vector<Experiment> awkward_names_and_literals() {
  return {with_names(), with_literals(DType::f32), with_literals(DType::i32),
          with_literals(DType::i64), with_literals(DType::f16)};
}

std::vector<Experiment> awkward_kernels() {
  std::vector<Experiment> all = awkward_names_and_literals();
  all.insert(all.end(),
             {with_constant_operands<i32>(), with_constant_operands<u32>(),
              with_constant_operands<i64>(), with_constant_operands<i16>(), with_workgroups()});
  return all;
}

bool gives_interpreters_results(const Experiment& experiment, const Device& device) {
  const std::vector<Bits> expected = experiment.run(reference());
  const std::vector<Bits> actual = experiment.run(device);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const DType dtype = experiment.kernel.program().parameters[k].dtype;
    const auto same = [&](u64 a, u64 b) { return same_value(dtype, a, b); };
    if (!std::ranges::equal(actual[k], expected[k], same)) {
      return false;
    }
  }
  return true;
}

}  // namespace variate::test
