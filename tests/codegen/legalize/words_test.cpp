// Long runs of random operands. The conformance tests give the same passes edges and whole
// programs.

#include <random>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/word_device.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/reference/reference_backend.hpp"

namespace variate {
namespace {

Device on_words(u32 page_bytes = 1 << 30) {
  return test::lowered_to_words(runtime::make_reference(ir::Subnormals::keep), page_bytes);
}

/// Of every length, and often at or next to a tie between two floats.
std::vector<u64> random_operands() {
  std::mt19937_64 random(1);
  std::vector<u64> operands(4000);
  for (u64& operand : operands) {
    const u64 bits = random();
    const u64 tie = ((bits >> 39) | 0x1000001) << (random() % 40);
    const u64 plain = bits >> (random() % 64);
    const u64 chosen = random() % 2 == 0 ? plain : tie + random() % 3 - 1;
    operand = random() % 4 == 0 ? -chosen : chosen;
  }
  return operands;
}

TEST_CASE_TEMPLATE("64-bit integers compute as pairs as they do whole", T, u64, i64) {
  constexpr int results = 9;
  const Kernel kernel({.name = "wide", .workgroup_size = 8}, [](In<u64> in, Out<T> out) {
    const Value<T> a = cast<T>(in[2 * global_index()]);
    const Value<T> b = cast<T>(in[2 * global_index() + 1]);
    const Value<float> real = cast<float>(a);
    out.store_line(results * global_index(),
                   {a * b, mul_hi(a, b), a / b, a % b, a >> b, rotl(a, b), min(a - b, a + b),
                    cast<T>(bit_cast<u32>(real)), cast<T>(real * 0.75F)});
  });
  const std::vector<u64> operands = random_operands();
  const auto run = [&](const Device& device) {
    const Buffer<T> out = device.empty<T>(operands.size() / 2 * results);
    device.launch(kernel, operands.size() / 2, device.upload(operands), out);
    return out.read();
  };
  const std::vector<T> expected = run(test::reference());
  const Device cpu =
      test::lowered_to_words(runtime::make_cpu(runtime::cpu_architecture()), 1 << 16);
  for (const Device& device : {on_words(), cpu}) {
    const bool same = run(device) == expected;
    CHECK_MESSAGE(same, test::label(device));
  }
}

TEST_CASE_TEMPLATE("a narrow line moves at any alignment, and touches nothing else", T, u8, i16) {
  for (int width = 1; width <= max_line_size; ++width) {
    const Kernel kernel({.name = "move", .workgroup_size = 4}, [&](In<T> in, Out<T> out) {
      // Each invocation has another alignment, and the last line ends where the buffer does.
      const Value<u64> back = global_index() * 17 + width;
      out.store_line(out.size() - back, in.load_line(in.size() - back, width));
    });
    const auto run = [&](const Device& device) {
      std::vector<T> values(72);
      for (std::size_t k = 0; k < values.size(); ++k) {
        values[k] = static_cast<T>(k * 0x3b9d + 1);
      }
      const Buffer<T> out = device.upload(std::vector<T>(73, static_cast<T>(0x5a5a)));
      device.launch(kernel, 4, device.upload(values).slice(1, 71), out.slice(2, 70));
      return out.read();
    };
    CAPTURE(width);
    CHECK(run(on_words(32)) == run(test::reference()));
  }
}

TEST_CASE("a lowered program has 32-bit values alone, but for widened indices") {
  const Kernel kernel("mixed", [](In<f16> in, Out<i8> out, Value<i64> scale) {
    out[global_index()] = cast<i8>(mul_hi(cast<i64>(in[global_index()]), scale));
  });
  const ir::Program program = codegen::legalize(kernel.program(), test::only_words).program;
  std::vector<ir::Function> functions = program.functions;
  functions.push_back(program.kernel);
  for (const ir::Function& function : functions) {
    for (const ir::Instruction& instruction : function.instructions) {
      const DType dtype = instruction.type.scalar;
      const bool is_index = dtype == DType::u64 && instruction.op == ir::Op::convert;
      CHECK((dtype == DType::boolean || bits_of(dtype) == 32 || is_index));
      CHECK(instruction.op != ir::Op::mul_hi);
    }
  }
}

}  // namespace
}  // namespace variate
