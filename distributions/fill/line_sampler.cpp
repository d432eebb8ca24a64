#include "variate/distributions/fill/line_sampler.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "variate/ir/front.hpp"
#include "variate/ir/front/trace.hpp"

namespace variate::sampling {
namespace {

/// Runs `retry(place, attempt)` on each element that was not accepted, until all are.
///
/// A line shares one loop. Rejections are rare, so the lanes of a warp or a vector then go round
/// once or twice a line, where a loop for each element would make them go round for most elements.
AnyValue retry_rejected(const std::vector<Attempt>& firsts,
                        const std::function<Attempt(Value<u32>, Value<u32>)>& retry) {
  const SourceLine here = SourceLine::here();
  std::vector<AnyValue> values;
  Value<u32> rejected = 0;
  for (std::size_t k = 0; k < firsts.size(); ++k) {
    values.push_back(ir::declare_local(firsts[k].value, "value", here));
    rejected = rejected | select(firsts[k].accepted, Value<u32>(0), 1U << k);
  }
  Var<u32> pending(rejected, "pending");
  Var<u32> attempt(1, "attempt");
  loop([&] {
    break_if(pending == 0);
    const Value<u32> lowest = (pending & -pending).named("lowest");
    const Value<u32> place = firsts.size() == 1 ? 0 : popcount(lowest - 1).named("place");
    const Attempt again = retry(place, attempt);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const AnyValue old = ir::read_local(values[k], here);
      ir::write_local(
          values[k], ir::apply(ir::Op::select, {(place == k).any(), again.value, old}, here), here);
    }
    pending = select(again.accepted, pending ^ lowest, pending);
    attempt = select(again.accepted, 1, attempt + 1);
  });
  for (AnyValue& value : values) {
    value = ir::read_local(value, here);
  }
  return ir::make_line(values, here);
}

AnyValue first_values(const std::vector<Attempt>& firsts) {
  std::vector<AnyValue> values;
  values.reserve(firsts.size());
  for (const Attempt& first : firsts) {
    values.push_back(first.value);
  }
  return ir::make_line(values, SourceLine::here());
}

}  // namespace

LineSampler::LineSampler(const Distribution& distribution, DType dtype, const Engine& engine)
    : distribution_(distribution),
      dtype_(dtype),
      engine_(&engine),
      own_bits_(distribution.family().description.own_bits(dtype)) {
  if (own_bits_ < 8 || own_bits_ > 128 || !std::has_single_bit(static_cast<u32>(own_bits_))) {
    throw InputError(fmt::format("{} cannot own {} bits an element; choose 8, 16, 32, 64 or 128",
                                 distribution.family().name(), own_bits_));
  }
  find_uses();
}

/// Traces one attempt and one retry into a kernel that is thrown away, and sees what they read.
void LineSampler::find_uses() {
  std::set<ParamUse> uses;
  const auto read = [&](const ParamUse& use) {
    uses.insert(use);
    return declare_input("", use.form);
  };
  const auto word = [](int /*number*/) { return Value<u32>::declare(""); };
  ir::trace({distribution_.family().name()}, [&] {
    may_reject_ =
        attempt(AnyDraws(dtype_, *engine_, false, word), read).accepted.comptime() != true;
    if (may_reject_) {
      attempt(AnyDraws(dtype_, *engine_, true, word), read);
    }
  });
  if (may_reject_ && engine_->kind == Engine::Kind::quasi) {
    refuse_quasi(*engine_);
  }
  uses_.assign(uses.begin(), uses.end());
}

std::string LineSampler::name_of_use(const ParamUse& use) const {
  const std::string& name = distribution_.family().description.params[use.param].name;
  return use.form.kind == ParamForm::Kind::fraction ? name + "_times_2_to_63" : name;
}

Attempt LineSampler::attempt(const AnyDraws& draws, const UseReader& read) const {
  Params params;
  for (std::size_t k = 0; k < distribution_.params().size(); ++k) {
    const Param& given = distribution_.params()[k];
    const auto reader = [&read, k](ParamForm form) { return read({k, form}); };
    params[k] = given.is_comptime() ? given : Param::read_by(reader);
  }
  return distribution_.family().trace(params, draws);
}

Attempt LineSampler::attempt(const AnyDraws& draws, const std::vector<ParamInput>& inputs) const {
  return attempt(draws, [&](const ParamUse& use) {
    return inputs.at(std::ranges::find(uses_, use) - uses_.begin());
  });
}

AnyValue LineSampler::sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const {
  const WordRuns runs =
      line.words ? line.words : random_access(*engine_, reader(), key, line, own_bits_);
  const std::vector<std::vector<Value<u32>>> own = own_words(runs, line, own_bits_);
  const SideSequence side(key);
  const Value<u64> first_index = (line.index * line.size).named("first_index");

  std::vector<Attempt> firsts;
  for (int k = 0; k < line.size; ++k) {
    const auto word = [&](int number) {
      const int owned = static_cast<int>(own[k].size());
      return number < owned ? own[k][number] : side.word(first_index + k, 0, number - owned);
    };
    firsts.push_back(attempt(AnyDraws(dtype_, *engine_, false, word), inputs(k)));
  }
  const auto retry = [&](Value<u32> place, Value<u32> count) {
    const auto word = [&](int number) {
      return side.word(first_index + cast<u64>(place), count, number);
    };
    return attempt(AnyDraws(dtype_, *engine_, true, word), inputs(place));
  };
  return cast(dtype_, may_reject_ ? retry_rejected(firsts, retry) : first_values(firsts));
}

AnyValue LineSampler::sample_at(Value<u64> fraction, const std::vector<ParamInput>& inputs) const {
  const auto half = [&](int number) {
    return number == 0 ? low_half(fraction) : high_half(fraction);
  };
  return cast(dtype_, attempt(AnyDraws(dtype_, *engine_, false, half), inputs).value);
}

}  // namespace variate::sampling
