#include "variate/distributions/laws/real_function.hpp"

#include <memory>

#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"
#include "variate/ir/interpret/bytecode.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate {

RealFunction RealFunction::of_batches(Batch batch) {
  RealFunction function;
  function.batch_ = std::move(batch);
  return function;
}

double RealFunction::at(double x) const {
  batch_({&x, 1});
  return x;
}

RealFunction::Batch RealFunction::trace(
    const std::function<Value<double>(Value<double>)>& function) {
  const auto code = std::make_shared<const ir::Bytecode>(*ir::trace({"real_function"}, [&] {
    const Value<double> value = function(Value<double>::declare("x"));
    Out<double>::declare("value")[0] = value;
  }));
  return [code](std::span<double> numbers) {
    auto& slots = runtime::per_thread<RealFunction, std::vector<u64>>();
    for (double& x : numbers) {
      x = ir::from_bits<double>(code->run(std::array{ir::to_bits(x)}, slots));
    }
  };
}

double sampling::exact_exp(double x) {
  static const auto& function = *new RealFunction([](Value<double> y) { return exp(y); });
  return function.at(x);
}

double sampling::exact_log(double x) {
  static const auto& function = *new RealFunction([](Value<double> y) { return log(y); });
  return function.at(x);
}

}  // namespace variate
