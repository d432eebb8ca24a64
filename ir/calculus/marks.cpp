#include "variate/ir/calculus/marks.hpp"

#include <algorithm>
#include <array>

#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/function.hpp"

namespace variate::ir {
namespace {

constexpr std::array<std::string_view, 5> names = {"@variable", "@fixed", "@stand_in", "@slope",
                                                   "@opaque"};

thread_local int markings = 0;

}  // namespace

Marking::Marking() {
  ++markings;
}

Marking::~Marking() {
  --markings;
}

bool Marking::is_on() {
  return markings > 0;
}

AnyValue mark(Mark kind, std::span<const AnyValue> operands) {
  if (!Marking::is_on()) {
    return operands.front();
  }
  return trace_call({std::string(names.at(static_cast<int>(kind)))}, operands,
                    [](std::span<const AnyValue> inputs) { return inputs.front(); });
}

std::optional<Mark> mark_of(const Function& function) {
  const auto* const found = std::ranges::find(names, function.name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<Mark>(found - names.begin()));
}

AnyValue any_differentiated_as(AnyValue value, const std::function<AnyValue()>& stand_in) {
  return Marking::is_on() ? mark(Mark::stand_in, std::array{value, stand_in()}) : value;
}

AnyValue any_with_slopes(AnyValue value, const std::function<std::vector<Slope>()>& slopes) {
  return any_differentiated_as(value, [&] {
    const DType dtype = value.type().scalar == DType::f64 ? DType::f64 : DType::f32;
    AnyValue sum = literal(dtype, 0.0, SourceLine::here());
    for (const Slope& each : slopes()) {
      sum = sum + mark(Mark::slope, std::array{cast(dtype, each.input), cast(dtype, each.slope)});
    }
    return sum;
  });
}

AnyValue held(AnyValue value) {
  return any_differentiated_as(value, [] { return Value<bool>(false).any(); });
}

}  // namespace variate::ir
