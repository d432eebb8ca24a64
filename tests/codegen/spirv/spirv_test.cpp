#include "variate/codegen/spirv/spirv.hpp"

#include <doctest/doctest.h>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate::codegen::spirv {
namespace {

const Target exact_device{.inexact_f32 = {}, .controls_f32 = {.preserve_subnormals = true}};

bool has(const Shader& shader, std::string_view part) {
  return shader.text.find(part) != std::string::npos;
}

Kernel scaling(Math math) {
  return {{.name = "scale", .parameters = {"x", "factor"}, .math = math},
          [](InOut<float> x, Value<float> factor) { x[0] = log((x[0] / factor).named("ratio")); }};
}

TEST_CASE("SPIR-V keeps names, forbids regrouping, and approximates in fast math alone") {
  const Shader exact = print_shader(scaling(Math::exact).program(), exact_device);
  CHECK(has(exact, "%ratio = OpFDiv %f32"));
  CHECK(has(exact, "OpName %factor \"factor\""));
  CHECK(has(exact, "OpDecorate %ratio NoContraction"));
  CHECK(has(exact, "OpExecutionMode %scale DenormPreserve 32"));
  CHECK_FALSE(has(exact, "%glsl Log"));

  const Shader fast = print_shader(scaling(Math::fast).program(), exact_device);
  CHECK(has(fast, "OpDecorate %ratio NoContraction"));
  CHECK_FALSE(has(fast, "DenormPreserve"));
  CHECK(has(fast, "%glsl Log"));
}

TEST_CASE("portable SPIR-V trusts no rounding, and needs no f64 for f32") {
  const Shader shader = print_shader(scaling(Math::exact).program());
  CHECK(has(shader, "%ratio = OpFunctionCall %f32 %divide_f32"));
  CHECK_FALSE(has(shader, "%glsl Fma"));
  CHECK(shader.capabilities == std::set<std::string>{"Int64"});
}

TEST_CASE("SPIR-V stores a line of 16 bytes at once where it is aligned") {
  for (const DType dtype : {DType::boolean, DType::f16, DType::f32, DType::u64}) {
    const Kernel kernel("line", [&] {
      const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
      const std::vector elements(16 / size_of(dtype), ir::declare_argument("value", dtype));
      out.store(global_index(), ir::make_line(elements, {}));
    });
    const Shader shader = print_shader(kernel.program());
    CHECK(has(shader, "OpBranchConditional %is_aligned"));
    CHECK(has(shader, "Aligned 16"));
  }
}

}  // namespace
}  // namespace variate::codegen::spirv
