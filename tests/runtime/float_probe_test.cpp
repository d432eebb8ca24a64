#include "variate/runtime/core/float_probe.hpp"

#include <doctest/doctest.h>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/reference/reference_backend.hpp"

namespace variate::runtime {
namespace {

using codegen::Inexact;
using ir::Op;

/// The interpreter, with one operation on f32 done as a shader compiler might.
class Sloppy final : public Backend {
 public:
  Sloppy(Op op, ir::Subnormals subnormals) : op_(op), inner_(make_reference(subnormals)) {}

  const DeviceInfo& info() const override { return inner_->info(); }
  std::unique_ptr<Memory> allocate(u64 bytes) override { return inner_->allocate(bytes); }
  void synchronize() override {}

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    return inner_->load(ir::rewrite(program, [&](const ir::Instruction& instruction, auto x) {
      const bool is_spoilt = instruction.op == op_ && instruction.type.scalar == DType::f32;
      return is_spoilt ? std::optional(spoilt(x).any()) : std::nullopt;
    }));
  }

 private:
  static Value<float> toward_zero(Value<double> x) {
    return cast<float>(bit_cast<double>(bit_cast<u64>(x) >> 29 << 29));
  }

  Value<float> spoilt(std::span<const AnyValue> x) const {
    using Real = Value<float>;
    switch (op_) {
      case Op::add: return toward_zero(cast<double>(x[0]) + cast<double>(x[1]));
      case Op::mul: return toward_zero(cast<double>(x[0]) * cast<double>(x[1]));
      case Op::fma: return Real(x[0]) * Real(x[1]) + Real(x[2]);
      case Op::div: return Real(x[0]) * (1 / Real(x[1]));
      case Op::sqrt: return 1 / (1 / sqrt(Real(x[0])));
      default: return cast<float>(cast<double>(x[0]));
    }
  }

  Op op_;
  std::shared_ptr<Backend> inner_;
};

TEST_CASE("the float probe finds nothing inexact in the interpreter, and sees it flush") {
  for (const ir::Subnormals subnormals : {ir::Subnormals::keep, ir::Subnormals::flush}) {
    for (const DType dtype : {DType::f32, DType::f64}) {
      const FloatBehaviour found = probe_floats(*make_reference(subnormals), dtype);
      CHECK(found.inexact == Inexact{});
      CHECK(found.flushes_subnormals == (subnormals == ir::Subnormals::flush));
    }
  }
}

TEST_CASE("the float probe finds just the operation that is inexact") {
  for (const ir::Subnormals subnormals : {ir::Subnormals::keep, ir::Subnormals::flush}) {
    const auto probe = [&](Op op) {
      Sloppy device(op, subnormals);
      return probe_floats(device, DType::f32).inexact;
    };
    CHECK(probe(Op::fma) == Inexact{.fma = true});
    CHECK(probe(Op::div) == Inexact{.divide = true});
    CHECK(probe(Op::sqrt) == Inexact{.sqrt = true});
    CHECK(probe(Op::convert) == Inexact{.from_integer = true});
  }
}

TEST_CASE("the float probe refuses a device that rounds toward zero") {
  for (const Op op : {Op::add, Op::mul}) {
    Sloppy device(op, ir::Subnormals::keep);
    CHECK_THROWS_WITH_AS(probe_floats(device, DType::f32),
                         doctest::Contains("does not round f32 sums and products"), Error);
  }
}

}  // namespace
}  // namespace variate::runtime
