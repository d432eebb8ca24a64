// What a GPU is given to compile. tests/runtime/conformance/variants_test.cpp checks the results.

#include "variate/codegen/specialize/specialize.hpp"

#include <doctest/doctest.h>

#include "tests/support/specializing_device.hpp"
#include "variate/codegen/cuda/cuda.hpp"
#include "variate/codegen/wgsl/wgsl.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate::codegen {
namespace {

using ir::Op;

/// A device that keeps every program that it is given.
struct Gpu {
  std::vector<ir::Program> loaded;
  Device device = test::specializing_reference(
      [this](const ir::Program& program) { loaded.push_back(program); });

  Buffer<float> floats(u64 size) const { return device.upload(std::vector<float>(size)); }
};

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

void five_points(const TensorView<In<float>, 2>& in, const TensorView<Out<float>, 2>& out) {
  const Value<u64> x = global_index(Axis::x);
  const Value<u64> y = global_index(Axis::y);
  return_if(x == 0 || y == 0 || x + 1 >= in.size(1) || y + 1 >= in.size(0));
  out(y, x) = 0.2F * (in(y, x) + in(y - 1, x) + in(y + 1, x) + in(y, x - 1) + in(y, x + 1));
}

TEST_CASE("a plain stencil has no emulated 64-bit product in its WGSL") {
  const auto wgsl_of = [](bool specializes) {
    Gpu gpu;
    const Kernel kernel({.name = "stencil", .workgroup_size = {16, 16}, .specializes = specializes},
                        five_points);
    gpu.device.launch(kernel, {20, 9}, Tensor<float, 2>(gpu.floats(180), {9, 20}),
                      Tensor<float, 2>(gpu.floats(180), {9, 20}));
    return print_wgsl(gpu.loaded.at(0), {.is_standalone = false}).text;
  };
  CHECK(has(wgsl_of(false), "mul_u64("));
  CHECK_FALSE(has(wgsl_of(true), "mul_u64("));
}

TEST_CASE("an aligned line has no branch, and another keeps it") {
  const Kernel kernel({.name = "copy", .workgroup_size = 2}, [](In<float> in, Out<float> out) {
    out.store_line(4 * global_index(), in.load_line(4 * global_index(), 4));
  });
  Gpu gpu;
  for (const u64 offset : {0, 4, 1, 3}) {
    gpu.device.launch(kernel, 2, gpu.floats(12).slice(offset, 8), gpu.floats(8));
  }
  REQUIRE(gpu.loaded.size() == 2);
  CHECK_FALSE(has(print_cuda(gpu.loaded[0]).text, "% 16 != 0"));
  CHECK(has(print_cuda(gpu.loaded[1]).text, "u64(from) % 16"));
  CHECK_FALSE(has(print_cuda(gpu.loaded[1]).text, "u64(to) % 16"));
}

TEST_CASE("the interpreter refuses a false promise of alignment") {
  const Kernel kernel({.name = "rash", .workgroup_size = 1}, [] {
    const AnyArray x = AnyArray::buffer("x", DType::f32, Access::read_write).with_aligned_lines();
    x.store(0, x.load(2, 4));
  });
  const Device device = Device::open("reference");
  CHECK_THROWS_AS(device.launch(kernel, 1, device.empty<float>(8)), InternalError);
}

TEST_CASE("only a division by a launch's constant becomes a product") {
  const auto divides = [](bool by_argument) {
    const Kernel kernel("divide", [&](InOut<u32> x, Value<u32> by) {
      x[0] /= by_argument ? by + 1 : by + local_index();
    });
    return specialize(kernel.program(), {}).program.contains([](const ir::Instruction& each) {
      return each.op == Op::div;
    });
  };
  CHECK_FALSE(divides(true));
  CHECK(divides(false));
}

TEST_CASE("a kernel with no room for more arguments keeps its division") {
  const Kernel kernel("crowded", [](InOut<u32> x) {
    for (int k = 0; k < 509; ++k) {
      x[0] /= Value<u32>::declare("by");
    }
  });
  CHECK(specialize(kernel.program(), {}).program.parameters.size() == 510);
}

TEST_CASE("a launch that is not small keeps its 64-bit indices") {
  const Kernel kernel({.name = "last", .workgroup_size = 1},
                      [](const TensorView<In<float>, 1>& in, Out<u64> out) {
                        out[0] = in.size(0) / 3 + cast<u64>(in(in.size(0) - 1));
                      });
  Gpu gpu;
  const Buffer<u64> out = gpu.device.empty<u64>(1);
  for (const u64 length : {u64{9}, small_limit - 1, small_limit, u64{3} << 40, u64{12}}) {
    gpu.device.launch(kernel, 1, Tensor<float, 1>(gpu.floats(1), {length}, {0}), out);
    CHECK(out.read()[0] == length / 3);
  }
}

TEST_CASE("ever new arguments stop causing compiles") {
  constexpr int count = 6;
  const Kernel kernel({.name = "many", .workgroup_size = 1}, [] {
    for (int k = 0; k < count; ++k) {
      Out<float>::declare("out").store_line(0, {1, 2, 3, 4});
    }
  });
  Gpu gpu;
  const Buffer<float> memory = gpu.floats(8);
  for (u64 misaligned = 0; misaligned < 1 << count; ++misaligned) {
    std::vector<runtime::Argument> arguments(count);
    for (int k = 0; k < count; ++k) {
      arguments[k] = memory.slice(misaligned >> k & 1, 4).argument();
    }
    gpu.device.launch_with(kernel, 1, arguments);
  }
  CHECK(gpu.loaded.size() == 17);
}

}  // namespace
}  // namespace variate::codegen
