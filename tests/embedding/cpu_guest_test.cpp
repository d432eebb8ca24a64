// A host's memory and threads on the CPU.

#include <cstring>
#include <numeric>
#include <thread>

#include <doctest/doctest.h>

#include "tests/embedding/helpers.hpp"
#include "variate/runtime/backends/backends.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

constexpr Key key{.seed = 7, .stream = 1};

void fill_normal(Described described) {
  const AnyTensor out = dlpack::borrow(described.get());
  const Guest guest(out.buffer().device());
  fill(out, find_distribution("normal"), key);
}

std::vector<float> normal_values(u64 count) {
  return plain_values(find_distribution("normal"), count, key);
}

TEST_CASE("dlpack: every dtype has the code that the standard gives it") {
  const auto parse = [](u8 code, u8 bits) { return dlpack::dtype_of({code, bits, 1}); };
  CHECK(parse(6, 8) == DType::boolean);
  CHECK(parse(4, 16) == DType::bf16);
  CHECK(parse(2, 16) == DType::f16);
  CHECK(parse(2, 64) == DType::f64);
  CHECK(parse(0, 8) == DType::i8);
  CHECK(parse(1, 64) == DType::u64);
  CHECK(parse(10, 8) == DType::e4m3);
  CHECK(parse(12, 8) == DType::e5m2);
  // A plain float of 8 bits, and the other kinds of fp8.
  for (const u8 code : {2, 7, 8, 9, 11, 13, 14}) {
    CHECK_THROWS_WITH_AS(parse(code, 8), Contains("float8_e4m3fn or float8_e5m2"), InputError);
  }
  CHECK_THROWS_WITH_AS(parse(5, 64), Contains("type code 5"), InputError);
  CHECK_THROWS_WITH_AS(dlpack::dtype_of({2, 32, 4}), Contains("4 lanes"), InputError);
}

TEST_CASE("dlpack: offsets, any strides, no axis and no element") {
  const std::vector<float> v = normal_values(6);
  std::vector<float> memory(8, 9);
  SUBCASE("null strides are row-major") {
    fill_normal({memory.data(), {2, 3}, {}, 4});
    CHECK(memory == std::vector<float>{9, v[0], v[1], v[2], v[3], v[4], v[5], 9});
  }
  SUBCASE("transposed, with one axis backward") {
    fill_normal({&memory[1], {2, 3}, {-1, 3}});
    CHECK(memory == std::vector<float>{v[3], v[0], 9, v[4], v[1], 9, v[5], v[2]});
  }
  SUBCASE("no axis") {
    fill_normal({&memory[7], {}});
    CHECK(memory == std::vector<float>{9, 9, 9, 9, 9, 9, 9, v[0]});
  }
  SUBCASE("no element, and so no pointer") {
    CHECK_NOTHROW(fill_normal({nullptr, {3, 0}}));
  }
}

TEST_CASE("dlpack: the CPU takes a pointer that is not aligned to its element") {
  // The larger is written past the caches, by instructions that fault unless they are aligned.
  for (const i64 count : {37, 5 << 20}) {
    const std::vector<float> expected = normal_values(count);
    for (const u64 past_a_line : {1, 2, 35}) {
      std::vector<char> memory(4 * count + 128, 'x');
      const u64 offset = 64 - reinterpret_cast<std::uintptr_t>(memory.data()) % 64 + past_a_line;
      fill_normal({memory.data(), {count}, {}, offset});
      CHECK(std::memcmp(&memory[offset], expected.data(), 4 * count) == 0);
      CHECK(memory[offset - 1] == 'x');
      CHECK(memory[offset + 4 * count] == 'x');
    }
  }
}

TEST_CASE("dlpack: a malformed tensor is refused") {
  float x = 9;
  CHECK_THROWS_WITH_AS(fill_normal({nullptr, {1}}), Contains("null data pointer"), InputError);
  CHECK_THROWS_WITH_AS(fill_normal({&x, {-1}}), Contains("length -1"), InputError);
  CHECK_THROWS_WITH_AS(fill_normal({&x, {3}, {INT64_MIN}}), Contains("overflows"), InputError);
  CHECK_THROWS_WITH_AS(fill_normal({&x, {2}, {-(i64{1} << 58)}}), Contains("cannot be"),
                       InputError);
  CHECK_THROWS_WITH_AS(fill_normal({&x, std::vector<i64>(33, 1)}), Contains("32"), InputError);
  CHECK_THROWS_WITH_AS(fill_normal({.data = &x, .shape = {1}, .place = {kDLMetal, 0}}),
                       Contains("device type 8"), InputError);
  CHECK(x == 9);
}

/// Deals the pieces out backward, to two threads.
void two_threads(void* pool, u64 count, void (*task)(void*, u64), void* work) {
  *static_cast<u64*>(pool) += count;
  const auto every_other = [&](u64 parity) {
    for (u64 k = count; k-- > 0;) {
      if (k % 2 == parity) {
        task(work, k);
      }
    }
  };
  const std::jthread other(every_other, 1);
  every_other(0);
}

TEST_CASE("guest: a fill runs on the host's pool, and only inside the scope") {
  constexpr u64 count = (1 << 21) + 3;
  const Device cpu = host_device(Platform::cpu);
  std::vector<float> out(count);
  const AnyBuffer buffer = buffer_at(cpu, reinterpret_cast<u64>(out.data()), DType::f32, count);
  u64 pieces = 0;
  {
    const Guest guest(cpu, {.parallel_for = two_threads, .pool = &pieces});
    fill(buffer, find_distribution("normal"), key);
  }
  const std::vector<float> on_return = out;
  CHECK(pieces > 1);
  pieces = 0;
  CHECK(on_return == normal_values(count));
  CHECK(pieces == 0);
}

TEST_CASE("guest: they may end in any order") {
  const Device cpu = Device::open("cpu");
  const runtime::Backend& backend = runtime::backend_of(cpu);
  int pool = 0;
  auto guest = std::make_unique<Guest>(cpu);
  guest = std::make_unique<Guest>(cpu, Host{.pool = &pool});
  REQUIRE(runtime::host_of(backend) != nullptr);
  CHECK(runtime::host_of(backend)->pool == &pool);
  guest.reset();
  CHECK(runtime::host_of(backend) == nullptr);
}

TEST_CASE("guest: a host's pool may run another fill while it waits") {
  struct Inner {
    FillOptions options;
    float value = 9;
  };
  const auto busy = [](void* pool, u64 count, void (*task)(void*, u64), void* work) {
    Inner& inner = *static_cast<Inner*>(pool);
    const AnyTensor out = dlpack::borrow(Described{&inner.value, {1}}.get());
    const Guest guest(out.buffer().device());
    fill(out, find_distribution("normal"), Key{.seed = 7}, inner.options);
    for (u64 k = 0; k < count; ++k) {
      task(work, k);
    }
  };
  const Device cpu = host_device(Platform::cpu);
  const Buffer<float> out = cpu.empty<float>(1 << 21);
  // mtgp32 keeps state between its fills.
  for (const char* engine : {"philox4x32_10", "mtgp32"}) {
    Inner inner{{.engine = engine}};
    const Guest guest(cpu, {.parallel_for = busy, .pool = &inner});
    fill(out, find_distribution("normal"), Key{.seed = 7}, inner.options);
    CHECK(inner.value == out.read().front());
  }
}

}  // namespace
}  // namespace variate::test
