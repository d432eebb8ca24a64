// Atomics on 64-bit integers and on floats.

#include <numeric>

#include "tests/runtime/conformance/every_device.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate::test {
namespace {

constexpr u64 invocations = 2048;

bool has_only_words(const Device& device) {
  return device.info().name == "words" || device.info().name.starts_with("webgpu");
}

TEST_CASE("64-bit sums carry between their halves, in buffers and in shared memory") {
  const Kernel kernel("wide", [](InOut<i64> cells) {
    const Value<i64> i = cast<i64>(global_index());
    const Value<i64> bit = Value<i64>(1) << (i % 61);
    cells[0].atomic(Atomic::add, (i - 700) * 0x7fffffff);
    cells[1].atomic(Atomic::bit_and, ~bit);
    cells[2].atomic(Atomic::bit_or, bit);
    cells[3].atomic(Atomic::bit_xor, (i + 1) << 25);

    const Shared<u64> sum("sum", 1);
    if_(local_index() == 0, [&] { sum[0] = 0; });
    barrier();
    sum[0].atomic(Atomic::add, 0xffffffff);
    barrier();
    if_(local_index() == 0, [&] { cells[4].atomic(Atomic::add, cast<i64>(sum[0])); });
  });
  constexpr i64 n = invocations;
  constexpr i64 low_bits = (i64{1} << 61) - 1;
  on_every_device([&](const Device& device) {
    const Buffer<i64> cells = device.upload<i64>({9, 0, -1, 0, 0, 0}).slice(1, 5);
    device.launch(kernel, invocations, cells);
    CHECK(cells.read() == std::vector<i64>{(n * (n - 1) / 2 - 700 * n) * 0x7fffffff, ~low_bits,
                                           low_bits, n << 25, n * 0xffffffff});
  });
}

TEST_CASE("a subgroup is whole again after some of its lanes have polled an atomic") {
  const Kernel kernel({.name = "poll", .workgroup_size = 64}, [](InOut<u32> cells, Value<u32> n) {
    Var<u32> found(0);
    if_(local_index() < n, [&] {
      while_([&] { return found < 5; },
             [&] { found = cells[local_index()].atomic(Atomic::add, 1); });
    });
    cells[64 + local_index()] = Subgroup().reduce(Value<u32>(found), std::plus());
  });
  CHECK(emit(kernel, Target::cuda).find("__syncthreads") != std::string::npos);
  std::vector<u32> sums(64, 5 * 32);
  std::fill(sums.begin() + 32, sums.end(), 5 * 8);
  on_every_device([&](const Device& device) {
    const Buffer<u32> cells = device.upload(std::vector<u32>(128));
    device.launch(kernel, 64, cells, 40U);
    CHECK(cells.slice(64, 64).read() == sums);
  });
}

TEST_CASE("64-bit atomics order and exchange, or WebGPU says why not") {
  const Kernel orders("orders", [](InOut<i64> signs, InOut<u64> cells) {
    const Value<i64> x = (cast<i64>(global_index()) - 5) << 33;
    signs[0].atomic(Atomic::min, x);
    signs[1].atomic(Atomic::max, x);
    cells[0].atomic(Atomic::max, cast<u64>(x));
    signs[3].atomic(Atomic::add, signs[2].atomic(Atomic::exchange, i64{1} << 40));
    if_(signs[4].compare_exchange(-1, x) == -1, [&] { cells[1].atomic(Atomic::add, 1); });
  });
  const Kernel tickets("tickets", [](InOut<u64> next, Out<u32> taken) {
    taken[next[0].atomic(Atomic::add, u64{1} << 32) >> 32] = 1;
  });
  on_every_device([&](const Device& device) {
    const Buffer<i64> signs = device.upload<i64>({0, 0, 0, 0, -1});
    const Buffer<u64> cells = device.upload<u64>({0, 0, 0});
    const Buffer<u32> taken = device.upload(std::vector<u32>(invocations));
    const auto order = [&] { device.launch(orders, invocations, signs, cells); };
    const auto take = [&] { device.launch(tickets, invocations, cells.slice(2, 1), taken); };
    if (has_only_words(device)) {
      CHECK_THROWS_WITH_AS(order(), doctest::Contains("use 32 bits"), KernelError);
      CHECK_THROWS_WITH_AS(take(), doctest::Contains("use 32 bits"), KernelError);
      return;
    }
    order();
    take();
    constexpr i64 n = invocations;
    CHECK(signs.slice(0, 4).read() ==
          std::vector<i64>{-5 * (i64{1} << 33), (n - 6) << 33, i64{1} << 40, (n - 1) << 40});
    CHECK(cells.read() == std::vector<u64>{~u64{0} << 33, 1, invocations << 32});
    CHECK(taken.read() == std::vector<u32>(invocations, 1));
  });
}

/// The sums are of whole numbers, which are exact in any order.
template <class Real>
void check_float_sums() {
  const Kernel kernel({.name = "sums", .math = Math::fast}, [](InOut<Real> sums, Out<Real> seen) {
    const Shared<Real> own("own", 1);
    if_(local_index() == 0, [&] { own[0] = 3; });
    barrier();
    own[0].atomic(Atomic::add, cast<Real>(local_index() % 4));
    barrier();
    if_(local_index() == 0, [&] { sums[0].atomic(Atomic::add, -own[0]); });
    seen[global_index()] = sums[1].atomic(Atomic::add, 1);
  });
  std::vector<Real> each_count(512);
  std::iota(each_count.begin(), each_count.end(), -100);
  on_every_device([&](const Device& device) {
    if (sizeof(Real) == 8 && !device.info().has_f64) {
      return;
    }
    const Buffer<Real> sums = device.upload<Real>({0.5, -100});
    const Buffer<Real> seen = device.empty<Real>(512);
    device.launch(kernel, 512, sums, seen);
    CHECK(sums.read() == std::vector<Real>{0.5 - 2 * (3 + 64 * 6), 412});
    std::vector<Real> counts = seen.read();
    std::ranges::sort(counts);
    CHECK(counts == each_count);
  });
}

TEST_CASE("fast math adds floats atomically") {
  check_float_sums<float>();
  check_float_sums<double>();
}

}  // namespace
}  // namespace variate::test
