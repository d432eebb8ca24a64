// The body is traced once with marks, and analysed. It is then traced again with a slope beside
// each value that moves, which leaves the first trace dead.

#include "variate/ir/calculus/differentiate.hpp"

#include <algorithm>
#include <array>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/calculus/dependence.hpp"
#include "variate/ir/calculus/marks.hpp"
#include "variate/ir/calculus/math_slopes.hpp"
#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::ir {
namespace {

using MaybeSlope = std::optional<AnyValue>;

AnyValue zero_like(AnyValue value) {
  const Type type = value.type();
  const Values zeros(type.width, constant(type.scalar, 0, SourceLine::here()));
  return make_line(zeros, SourceLine::here());
}

AnyValue slope_or_zero(const Dual& x) {
  return x.slope ? *x.slope : zero_like(x.value);
}

MaybeSlope plus(const MaybeSlope& a, const MaybeSlope& b) {
  if (a && b) {
    return *a + *b;
  }
  return a ? a : b;
}

MaybeSlope times(const Dual& x, AnyValue factor) {
  return x.slope ? MaybeSlope(*x.slope * factor) : std::nullopt;
}

/// As `times`, for a factor that may be infinite where x does not move, as after a clamp.
MaybeSlope chain(const Dual& x, AnyValue factor) {
  return x.slope ? MaybeSlope(select(held(*x.slope == 0), 0, *x.slope * factor)) : std::nullopt;
}

/// The slope of an instruction that yields the float `y`, and is neither a call nor a local.
MaybeSlope slope_of(const Instruction& instruction, std::span<const Dual> x, AnyValue y) {
  const auto either = [](AnyValue condition, const Dual& a, const Dual& b) {
    return select(condition, slope_or_zero(a), slope_or_zero(b));
  };
  const auto negated = [](const Dual& a) { return a.slope ? MaybeSlope(-*a.slope) : std::nullopt; };
  const Op op = instruction.op;
  if (op == Op::add || op == Op::sub) {
    return plus(x[0].slope, op == Op::add ? x[1].slope : negated(x[1]));
  }
  if (op == Op::mul || op == Op::fma) {
    const MaybeSlope first = times(x[0], x[1].value);
    const MaybeSlope product = plus(first, times(x[1], x[0].value));
    return op == Op::fma ? plus(product, x[2].slope) : product;
  }
  if (op == Op::div) {
    return *plus(x[0].slope, chain(x[1], -y)) / x[1].value;
  }
  if (op == Op::min || op == Op::max) {
    const AnyValue is_second = op == Op::min ? x[1].value < x[0].value : x[0].value < x[1].value;
    return either(held(is_second), x[1], x[0]);
  }
  if (op == Op::neg) {
    return negated(x[0]);
  }
  if (op == Op::abs) {
    const AnyValue is_negative = held(x[0].value < 0);
    return select(is_negative, -*x[0].slope, *x[0].slope);
  }
  if (op == Op::sqrt) {
    return chain(x[0], 0.5 / y);
  }
  if (op == Op::convert) {
    return cast(y.type().scalar, *x[0].slope);
  }
  if (op == Op::select) {
    return either(x[0].value, x[1], x[2]);
  }
  if (op == Op::extract) {
    return extract(*x[0].slope, static_cast<int>(instruction.immediate), instruction.where);
  }
  if (op == Op::make_line) {
    Values slopes;
    std::ranges::transform(x, std::back_inserter(slopes), slope_or_zero);
    return make_line(slopes, instruction.where);
  }
  if (op == Op::read) {
    return read_local(*x[0].slope, instruction.where);
  }
  return std::nullopt;
}

/// Traces a region of a function again. The slope of a local is a second local.
class Replay {
 public:
  /// `function` is a copy, since the builder's own grows meanwhile.
  Replay(Function function, const Region& region, std::vector<Dual> inputs,
         std::span<const Dependence> of_inputs, u64 serial)
      : builder_(Builder::current(SourceLine::here())),
        function_(std::move(function)),
        inputs_(std::move(inputs)),
        serial_(serial),
        dependence_(find_dependence(builder_.program(), function_, region, of_inputs, serial)),
        duals_(function_.instructions.size()) {
    replay(region);
  }

  const Dependence& dependence(ValueId id) const { return dependence_[id]; }

  /// A value from before the region is the builder's own.
  Dual dual(ValueId id) const { return duals_[id] ? *duals_[id] : Dual{builder_.handle(id)}; }

 private:
  void replay(const Region& region) {
    for (const ValueId id : region) {
      const Instruction& instruction = function_[id];
      const auto first = [&] { replay(instruction.regions[0]); };
      const auto second = [&] { replay(instruction.regions[1]); };
      if (instruction.op == Op::if_) {
        builder_.add_if(dual(instruction.operands[0]).value, first, second, instruction.where);
      } else if (instruction.op == Op::loop) {
        builder_.add_loop(first, instruction.where);
      } else if (instruction.op == Op::input) {
        duals_[id] = inputs_[instruction.immediate];
      } else {
        duals_[id] =
            replay(instruction, dependence_[id].moves && is_float(instruction.type.scalar));
      }
    }
  }

  Dual replay(const Instruction& instruction, bool has_slope) {
    std::vector<Dual> x;
    Values values;
    for (const ValueId operand : instruction.operands) {
      values.push_back(x.emplace_back(dual(operand)).value);
    }
    const bool any_slope = std::ranges::any_of(x, &MaybeSlope::has_value, &Dual::slope);
    MathSlope math_slope = nullptr;
    if (instruction.op == Op::call) {
      const Function& callee = builder_.program().functions[instruction.immediate];
      if (const std::optional<Mark> kind = mark_of(callee)) {
        return through_mark(*kind, instruction, x, values);
      }
      math_slope = math_slope_of(callee);
      if (has_slope && math_slope == nullptr) {
        return inlined(instruction, std::move(x));
      }
    }
    Dual y{builder_.add(instruction, values)};
    if (instruction.op == Op::write && x[0].slope) {
      write_local(*x[0].slope, slope_or_zero(x[1]), instruction.where);
    } else if (instruction.op == Op::local && has_slope) {
      y.slope = declare_local(slope_or_zero(x[0]), instruction.name + "_slope", instruction.where);
    } else if (math_slope != nullptr && has_slope) {
      for (std::size_t k = 0; k < x.size(); ++k) {
        y.slope = plus(y.slope, chain(x[k], math_slope(values, y.value, k)));
      }
    } else if (has_slope && any_slope) {
      y.slope = slope_of(instruction, x, y.value);
    }
    return y;
  }

  Dual inlined(const Instruction& call, std::vector<Dual> arguments) const {
    const Function callee = builder_.program().functions[call.immediate];
    std::vector<Dependence> of_arguments;
    of_arguments.reserve(call.operands.size());
    for (const ValueId operand : call.operands) {
      of_arguments.push_back(dependence_[operand]);
    }
    return Replay(callee, callee.body, std::move(arguments), of_arguments, serial_)
        .dual(*callee.result);
  }

  /// The mark is recorded again for any derivative that is being taken of this one.
  Dual through_mark(Mark kind, const Instruction& call, std::span<const Dual> x,
                    const Values& values) const {
    const DType dtype = call.type.scalar;
    if (kind == Mark::variable && has_serial(function_, call, serial_)) {
      const AnyValue fixed = Inputs::fixed(values[0]);
      return {fixed, is_float(dtype) ? MaybeSlope(literal(dtype, 1.0, call.where)) : std::nullopt};
    }
    const AnyValue value = mark(kind, values);
    if (kind == Mark::stand_in) {
      return {value, x[1].slope ? MaybeSlope(cast(dtype, *x[1].slope)) : std::nullopt};
    }
    if (kind == Mark::slope) {
      return {value, chain(x[0], mark(Mark::opaque, std::array{values[1]}))};
    }
    return {value, x[0].slope};
  }

  Builder& builder_;
  Function function_;
  std::vector<Dual> inputs_;
  u64 serial_;
  std::vector<Dependence> dependence_;
  std::vector<std::optional<Dual>> duals_;
};

}  // namespace

AnyValue Inputs::variable(AnyValue value) const {
  return mark(Mark::variable, std::array{value, Value<u64>(serial_).any()});
}

AnyValue Inputs::fixed(AnyValue value) {
  return mark(Mark::fixed, std::array{value});
}

std::vector<Dual> differentiate(const std::function<Values(const Inputs&)>& body) {
  const SourceLine here = SourceLine::here();
  const Builder& builder = Builder::current(here);
  const u64 start = builder.function().instructions.size();
  // Its number is new, so nothing that depends on the variable merges with an earlier value. The
  // local makes sure that a nested derivative gets another.
  declare_local(Value<bool>(false).any(), "", here);
  Values results;
  {
    const Marking marking;
    seal([&] { results = body(Inputs(start)); });
  }
  Region region = builder.open_region();
  std::erase_if(region, [&](ValueId id) { return id < start; });
  const Replay replay(builder.function(), region, {}, {}, start);

  std::vector<Dual> duals;
  for (const AnyValue result : results) {
    const ValueId id = builder.resolve(result, here);
    if (const std::optional<Dependence::Fault>& fault = replay.dependence(id).fault) {
      throw KernelError(fault->where, std::string(fault->reason));
    }
    duals.push_back(replay.dual(id));
  }
  return duals;
}

}  // namespace variate::ir
