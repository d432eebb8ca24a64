// Shaders that are hard to print. Each one that is assembled has passed SPIRV-Tools' validator.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/awkward_kernels.hpp"
#include "tests/runtime/conformance/edge_values.hpp"
#include "tests/runtime/conformance/experiment.hpp"
#include "tests/runtime/vulkan/vulkan_device.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/backends/vulkan/word_kernel.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/compile/spirv/spirv_toolchain.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

using Word = Value<u32>;

void check_conforms(const Experiment& experiment) {
  CHECK(emit(experiment.kernel, Target::spirv).starts_with("\x03\x02\x23\x07"));
  if (const std::optional<Device> device = vulkan_device()) {
    CHECK(gives_interpreters_results(experiment, *device));
  }
}

TEST_CASE("vulkan: any name gives a valid shader, with more arguments than can be pushed") {
  const std::vector<std::string> names = {
      "loop", "half", "main", "__x",   "größe", "a\"b\nc", "",     "glsl",  "u32", "u32_1",
      "t1",   "void", "1",    "then1", "%x",    "; x",     "true", "Slots", "u64"};
  const Kernel kernel({.name = "\"\nOpNop", .workgroup_size = 1, .notes = {"a\rb\nc"}}, [&] {
    const AnyArray out = AnyArray::buffer("pushed", DType::u32, Access::write);
    Word sum = 1;
    for (const std::string& name : names) {
      const Shared<u32> cell(name, 1);
      const Table<u32> table(name, std::array{1U, 2U, static_cast<u32>(name.size())});
      const auto body = [&](Word x) { return (rotl(x, 3) + table[x]).named(name); };
      cell[0] = call({name, {name}}, body, sum);
      sum = (cell[0] ^ Word::declare(name)).named(name);
    }
    out.store(0, sum.any());
  });
  std::vector<Bits> arguments;
  for (u64 k = 0; k <= names.size(); ++k) {
    arguments.push_back({k * 0x1234567});
  }
  check_conforms({kernel, 1, arguments});
}

TEST_CASE("vulkan: literals keep their bits") {
  for (const DType dtype : all_dtypes) {
    CAPTURE(name_of(dtype));
    const Bits& values = edge_values(dtype);
    const Kernel kernel({.name = "literals", .workgroup_size = 1}, [&] {
      const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
      for (std::size_t k = 0; k < values.size(); ++k) {
        out.store(k, ir::constant(dtype, values[k], {}));
      }
    });
    CHECK_NOTHROW(check_conforms({kernel, 1, {Bits(values.size())}}));
  }
}

TEST_CASE_TEMPLATE("vulkan: integer edges hold with constant operands", T, i8, i32, u32, i64) {
  constexpr T lowest = std::numeric_limits<T>::min();
  constexpr auto all = static_cast<T>(-1);
  const Bits& edges = edge_values(dtype_of<T>());
  const Kernel kernel({.name = "edges", .workgroup_size = 1}, [&](In<T> in, Out<T> out) {
    const Value<T> x = in[global_index()];
    out.store_line(global_index() * 12, {x / 0, x % 0, x / all, x % all, x % 7, lowest / x, x << 32,
                                         x >> 77, x << all, all << x, rotl(x, 0), lowest % x});
  });
  check_conforms({kernel, edges.size(), {edges, Bits(12 * edges.size())}});
}

TEST_CASE("vulkan: no rounding is lost where operations seem to undo each other") {
  const Kernel kernel({.name = "undo", .workgroup_size = 1}, [](In<i32> in, Out<i64> out) {
    const Value<i32> n = in[global_index()];
    const Value<i64> wide = cast<i64>(n) * 0x12345679;
    const Value<float> x = cast<float>(n);
    const Value<double> y = cast<double>(wide);
    out.store_line(
        global_index() * 7,
        {cast<i64>(cast<i32>(x)), cast<i64>(cast<u32>(cast<float>(bit_cast<u32>(n)))), cast<i64>(y),
         cast<i64>(cast<double>(cast<float>(y))), cast<i64>((x + 1e9) - 1e9), cast<i64>(x / 7 * 7),
         cast<i64>(sqrt(y) * sqrt(y))});
  });
  const Bits& edges = edge_values(DType::i32);
  check_conforms({kernel, edges.size(), {edges, Bits(7 * edges.size())}});
}

TEST_CASE_TEMPLATE("vulkan: a constant zero is not folded away", Real, float, double) {
  const Kernel kernel({.name = "zeros", .workgroup_size = 1}, [](In<Real> in, Out<Real> out) {
    const Value<Real> x = in[global_index()];
    out.store_line(global_index() * 5, {x + 0, x - -0.0, x * 0, x / 0, 0 / x});
  });
  const Bits in = {0, ir::to_bits(Real{-0.0}), ir::to_bits(Real{-3})};
  check_conforms({kernel, in.size(), {in, Bits(5 * in.size())}});
}

TEST_CASE("vulkan: a loop or a branch that never reaches its end is valid") {
  const Kernel kernel({.name = "breaks", .workgroup_size = 4}, [](InOut<u32> out) {
    loop([&] {
      out[local_index()] += 1;
      if_(local_index() == 9, [&] { loop([&] { out[0] = 0; }); });
      if_(out[local_index()] > 1,
          [&] { if_(local_index() < 2, [] { break_(); }, [] { break_(); }); });
    });
  });
  check_conforms({kernel, 4, {Bits{0, 1, 2, 3}}});
}

TEST_CASE_TEMPLATE("vulkan: shaders as they are emitted give the interpreter's bits", Real, float,
                   double) {
  if (!vulkan_device()) {
    return;
  }
  constexpr DType dtype = dtype_of<Real>();
  const Bits& edges = edge_values(dtype);
  const Table<Real> table("table", std::array<Real, 4>{0.3, 0.1, -7, 1e-38}, 2);
  const Kernel kernel({.name = "soft", .workgroup_size = 1}, [&](In<Real> in, Out<Real> out) {
    const Value<Real> x = in[global_index() / 2];
    const Line<Real> y = table.row(workgroup_index() % 2);
    const Value<Real> whole = cast<Real>(global_index() * 0x9e3779b97f4a7c15);
    out.store_line(global_index() * 4, {x / y[0], sqrt(x), fma(x, y[1], x), whole});
  });
  const Experiment experiment{kernel, 2 * edges.size(), {edges, Bits(8 * edges.size())}};
  const Device portable(runtime::make_vulkan(0, {.portable_shaders = true}));
  const auto same = [](u64 a, u64 b) { return same_value(dtype, a, b); };
  CHECK(std::ranges::equal(experiment.run(portable)[1], experiment.run(reference())[1], same));
}

TEST_CASE("vulkan: narrow types work on a device without them") {
  if (!vulkan_device()) {
    return;
  }
  const Device poor(runtime::make_vulkan(
      0, {.lacking = {"Int8", "Int16", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess"}}));
  const auto check = [&](const Distribution& distribution, DType dtype) {
    const auto on = [&](const Device& device) {
      const AnyBuffer whole = filled(device, distribution, dtype, 301, {}, {.tuning = {2, 2}});
      fill(whole.slice(3, 294), distribution, Key{.seed = 3}, {.tuning = {2, 2}});
      return bytes_of(whole);
    };
    CHECK(on(poor) == on(reference()));
  };
  check(Normal{}, DType::f16);
  check(Bernoulli{}, DType::boolean);

  const Kernel mixed({.name = "mixed", .workgroup_size = 1}, [](InOut<i8> x, Value<double> y) {
    x[global_index()] = cast<i8>(cast<double>(x[global_index()] * 3) * y) >> 1;
  });
  const Experiment experiment{mixed, 5, {Bits{0, 7, 50, 128, 255}, Bits{ir::to_bits(-1.75)}}};
  CHECK(experiment.run(poor) == experiment.run(reference()));
  CHECK(runtime::vulkan::computes_with_narrow_types(mixed.program()));
  const Kernel halves = fill_kernel(Normal{}, DType::f16, DeviceKind::gpu);
  CHECK_FALSE(runtime::vulkan::computes_with_narrow_types(halves.program()));

  std::vector<i8> host = {9, 2, 4, 9};
  const Buffer<i8> borrowed = poor.borrow(std::span(host).subspan(1, 2));
  poor.launch(mixed, 2, borrowed, 2.0);
  poor.synchronize();
  CHECK(host == std::vector<i8>{9, 6, 12, 9});
}

TEST_CASE("vulkan: fast math stays close to exact math") {
  const std::optional<Device> device = vulkan_device();
  if (!device) {
    return;
  }
  const auto values = [&](Math math) {
    return numbers_of(filled(*device, Gamma{.shape = 0.7}, DType::f32, 999, {}, {.math = math}));
  };
  const std::vector<double> exact = values(Math::exact);
  const std::vector<double> fast = values(Math::fast);
  for (std::size_t k = 0; k < exact.size(); ++k) {
    REQUIRE(fast[k] == doctest::Approx(exact[k]).epsilon(1e-3));
  }
}

TEST_CASE("vulkan: an invalid shader and an architecture are refused") {
  const Kernel kernel("one", [](Out<float> out) { out[0] = 1; });
  std::string text = emit(kernel, Target::spirv_assembly);
  text.erase(text.find("OpCapability Int64"), 18);
  CHECK_THROWS_AS(runtime::spirv::assemble("one", text), InternalError);
  CHECK_THROWS_AS(emit(kernel, Target::spirv, "sm_90"), InputError);
}

}  // namespace
}  // namespace variate::test
