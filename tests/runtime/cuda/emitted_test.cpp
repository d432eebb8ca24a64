// What can be known of generated CUDA without a GPU.

#include <cstring>
#include <limits>
#include <random>

#include "tests/runtime/conformance/random_program.hpp"
#include "tests/runtime/cuda/nvrtc_present.hpp"
#include "variate/codegen/cuda/prelude.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/cuda/cuda_toolchain.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate::runtime {
namespace {

using doctest::Contains;

int count(const std::string& text, std::string_view part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++found;
  }
  return found;
}

TEST_CASE("cuda source: every helper compiles for the oldest architecture and the newest") {
  if (!nvrtc_present()) {
    return;
  }
  std::string source = "namespace variate {\n";
  for (const codegen::Definition& definition : codegen::cuda::prelude()) {
    source += definition.text;
  }
  source += "__global__ void round(float x, bf16* y) { *y = f32_to_bf16(x); } }";
  const std::vector<int>& known = nvrtc::copy_for("sm_90").capabilities;
  for (const int capability : {known.front(), known.back()}) {
    const std::string ptx = nvrtc::compile_to_ptx(
        {.name = "prelude", .source = source, .architecture = "sm_" + std::to_string(capability)});
    CHECK(count(ptx, "cvt.rn.bf16.f32") == (capability >= 80 ? 1 : 0));
  }
}

void compile_random_programs(u64 first_seed, u64 count) {
  if (!nvrtc_present()) {
    return;
  }
  for (u64 seed = first_seed; seed < first_seed + count; ++seed) {
    CAPTURE(seed);
    CHECK(emit(test::random_program(seed).kernel, Target::ptx).c_str() == Contains(".entry"));
  }
}

TEST_CASE("cuda source: shared arrays, barriers and every atomic compile") {
  if (!nvrtc_present()) {
    return;
  }
  const Kernel kernel("atomics", [](InOut<i32> cells) {
    const Shared<u32> tile("atomicAdd", 8);
    for (const Atomic operation : {Atomic::add, Atomic::min, Atomic::max, Atomic::bit_and,
                                   Atomic::bit_or, Atomic::bit_xor, Atomic::exchange}) {
      const Value<u32> old = tile[local_index()].atomic(operation, local_index());
      cells[local_index()].atomic(operation, cast<i32>(old));
    }
    barrier();
    cells[0] = cells[1].compare_exchange(2, cast<i32>(tile[0].compare_exchange(3, 4)));
  });
  const std::string ptx = emit(kernel, Target::ptx);
  CHECK(count(ptx, "atom.shared") == 8);
  CHECK(count(ptx, "atom.global") == 8);
  CHECK(count(ptx, "bar.sync") == 1);
}

TEST_CASE("cuda source: random programs compile") {
  compile_random_programs(0, 4);
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("cuda source: many random programs compile") {
    compile_random_programs(4, 100);
  }
}

TEST_CASE("cuda source: any name is valid on anything that has one") {
  if (!nvrtc_present()) {
    return;
  }
  const std::vector<std::string> names = {"loop",       "half",
                                          "main",       "__x",
                                          "größe",      "a\"b'c",
                                          "x\n#error",  "*/ \\",
                                          "",           "9",
                                          "int",        "threadIdx",
                                          "warpSize",   "min",
                                          "Line",       "u32",
                                          "sqrtf",      "NULL",
                                          "assert",     "gamma",
                                          "float4",     "cudaStreamDefault",
                                          "variate",    "store_8_bytes",
                                          "t1",         "x",
                                          "__global__", {"\0\xff", 2}};
  const std::vector<float> values = {1, 2, 3};
  const auto body = [&](const std::string& name, Value<float> x) {
    const Table<float> table(name, values);
    Var<float> local(sqrt(x).named(name), name);
    local += table[cast<u32>(x)];
    return local.read();
  };
  // Two kernels, since only the first to wish for a name gets it with no number.
  const Kernel as_parameters({.name = "gamma", .notes = names}, [&] {
    const Out<float> out = Out<float>::declare("out");
    for (const std::string& name : names) {
      const Value<float> x = sqrt(min(Value<float>::declare(name), 2));
      out.store_line(local_index(), {x, x});
    }
  });
  const Kernel as_functions({.name = "\"main\"\n\\"}, [&](InOut<float> out) {
    for (const std::string& name : names) {
      const auto named_body = [&](Value<float> x) { return body(name, x); };
      out[local_index()] = call({name, {name}}, named_body, out[0]);
    }
  });
  CHECK(emit(as_parameters, Target::ptx).c_str() == Contains(".entry gamma_kernel("));
  CHECK(emit(as_functions, Target::ptx).c_str() == Contains(".entry main_kernel("));
}

/// The bytes that a table of `values` has in PTX, where trailing zeros may be left out.
template <class T>
std::vector<u8> compiled_table(const std::vector<T>& values) {
  const Table<T> table("table", values);
  const Kernel kernel("read", [&](Out<T> out) { out[0] = table[local_index()]; });
  const std::string ptx = emit(kernel, Target::ptx);
  std::vector<u8> bytes;
  for (std::size_t at = ptx.find("= {") + 2; ptx[at] != '}'; at = ptx.find_first_of(",}", at + 1)) {
    bytes.push_back(std::atoi(&ptx[at + 1]));
  }
  bytes.resize(values.size() * sizeof(T));
  return bytes;
}

template <class T>
void check_literals(std::vector<T> values) {
  using Limits = std::numeric_limits<T>;
  values.insert(values.end(),
                {Limits::lowest(), Limits::min(), Limits::max(), Limits::denorm_min()});
  std::mt19937_64 random(1);
  while (values.size() < 1000) {
    const T value = ir::from_bits<T>(random());
    if (value >= Limits::lowest() && value <= Limits::max()) {
      values.push_back(value);
    }
  }
  std::vector<u8> bytes(values.size() * sizeof(T));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  CHECK(compiled_table(values) == bytes);
}

TEST_CASE("cuda source: NVRTC reads literals back to the same bits") {
  if (!nvrtc_present()) {
    return;
  }
  // The second of these changes if it is read as a double first.
  check_literals<float>({-0.0F, 7.038531e-26F});
  check_literals<float>({std::numeric_limits<float>::infinity(), ir::from_bits<float>(0xffc00123)});
  check_literals<double>({-0.0});
  check_literals<i32>({});
  check_literals<i64>({});
}

TEST_CASE("cuda source: nothing is negated in 16 bits, which the assembler gets wrong") {
  if (!nvrtc_present()) {
    return;
  }
  const Kernel kernel("negate", [](InOut<i16> x, InOut<u16> y, Value<i16> a, Value<u16> b) {
    x[0] = abs(a);
    x[1] = -a;
    x[2] = a / x[3];
    x[4] = cast<i16>(-cast<i32>(x[5]));
    y[0] = b * 0xffff;
    y[1] = ~y[2] + 1;
  });
  const std::string ptx = emit(kernel, Target::ptx);
  CHECK(count(ptx, "neg.s16") + count(ptx, "abs.s16") == 0);
}

TEST_CASE("cuda source: lines move 16 bytes at a time") {
  if (!nvrtc_present()) {
    return;
  }
  const Kernel copy("copy", [] {
    for (const DType dtype : {DType::boolean, DType::bf16, DType::f32, DType::f64}) {
      const AnyArray buffer = AnyArray::buffer("buffer", dtype, Access::read_write);
      buffer.store(local_index(), buffer.load(workgroup_index(), 16));
    }
  });
  const std::string ptx = emit(copy, Target::ptx);
  constexpr int accesses = 1 + 2 + 4 + 8;
  CHECK(count(ptx, "ld.global.v4.b32") == accesses);
  CHECK(count(ptx, "st.global.v4.b32") == accesses);
  CHECK(count(ptx, ".local") == 0);
}

TEST_CASE("cuda source: a line cut from words is still stored whole") {
  if (!nvrtc_present()) {
    return;
  }
  const Kernel kernel("halves", [](Out<u16> out, Value<u32> x) {
    const auto half = [&](int k) { return cast<u16>((x * (k / 2 + 3)) >> (k % 2 * 16)); };
    out.store_line(local_index(), Line<u16>::generate(8, half));
  });
  CHECK(count(emit(kernel, Target::ptx), "st.global.v4.b32") == 1);
}

TEST_CASE("cuda source: a table's row is one read-only load") {
  if (!nvrtc_present()) {
    return;
  }
  const std::vector<float> values = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const Table<float> table("cubics", values, 4);
  const Kernel kernel("cubic", [&](Out<float> out, Value<float> x) {
    const Line<float> c = table.row(local_index());
    out[0] = fma(fma(fma(c[3], x, c[2]), x, c[1]), x, c[0]);
  });
  const std::string ptx = emit(kernel, Target::ptx);
  CHECK(count(ptx, ".global .align 128") == 1);
  CHECK(count(ptx, "ld.global") == 1);
  CHECK(count(ptx, "ld.global.nc.v4.") == 1);
}

TEST_CASE("cuda: a GPU that NVRTC does not know takes an older cubin of its family") {
  const std::vector<int> known = {75, 80, 86, 90, 100};
  CHECK(cuda::choose_architecture(86, known) == "sm_86");
  CHECK(cuda::choose_architecture(89, known) == "sm_86");
  CHECK(cuda::choose_architecture(103, known) == "sm_100");
  CHECK(cuda::choose_architecture(70, known).empty());
  CHECK(cuda::choose_architecture(120, known).empty());
}

TEST_CASE("cuda: Tegra's cubins serve no other GPU, and it takes no other's") {
  const std::vector<int> known = {50, 53, 70, 72, 86, 87, 88, 100, 101, 120};
  CHECK(cuda::choose_architecture(103, known) == "sm_100");
  CHECK(cuda::choose_architecture(89, known) == "sm_86");
  CHECK(cuda::choose_architecture(75, known) == "sm_70");
  CHECK(cuda::choose_architecture(87, known) == "sm_87");
  CHECK(cuda::choose_architecture(87, std::vector{80, 86}).empty());
}

}  // namespace
}  // namespace variate::runtime
