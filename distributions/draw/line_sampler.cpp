#include "variate/distributions/draw/line_sampler.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "variate/distributions/draw/retry_loop.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"

namespace variate::sampling {
namespace {

/// Replaces each value whose bit is set in `rejected`. Returns whether it gave up on one.
Value<bool> retry_in_line(std::vector<AnyValue>& values, Value<u32> rejected,
                          const decltype(Retries::make)& retry) {
  const SourceLine here = SourceLine::here();
  for (AnyValue& value : values) {
    value = ir::declare_local(value, "value", here);
  }
  const auto known = [&](Value<u32> place) { return values.size() == 1 ? 0 : place; };
  const auto make = [&](Value<u32> place, Value<u32> count) { return retry(known(place), count); };
  const auto keep = [&](Value<u32> place, AnyValue value, Value<bool> /*is_last*/) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      const AnyValue old = ir::read_local(values[k], here);
      const AnyValue is_own = (known(place) == k).any();
      ir::write_local(values[k], ir::apply(ir::Op::select, {is_own, value, old}, here), here);
    }
  };
  const Value<bool> gave_up = retry_rejected(rejected, {make, keep});
  for (AnyValue& value : values) {
    value = ir::read_local(value, here);
  }
  return gave_up;
}

/// A sampler with more operations is heavy: an f64 normal has fewer, and a gamma more. One that
/// rejects counts twice, since its retry loop holds a second copy.
constexpr std::ptrdiff_t most_light_operations = 150;

/// Each function counts once, however often it is called.
std::ptrdiff_t arithmetic_in(const ir::Program& program) {
  const auto count = [](const ir::Function& function) {
    return std::ranges::count_if(function.instructions, [](const ir::Instruction& instruction) {
      return !instruction.operands.empty();
    });
  };
  std::ptrdiff_t total = count(program.kernel);
  for (const ir::Function& function : program.functions) {
    total += count(function);
  }
  return total;
}

bool reads_its_place(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.instructions, [](const ir::Instruction& instruction) {
    return instruction.op == ir::Op::workgroup_index || instruction.op == ir::Op::local_index;
  });
}

/// Replaces weights with the table that the sampler reads, so that constraints read no second one.
template <class Uses>
Params with_tables(Params params, const Uses& uses) {
  for (const ParamUse& use : uses) {
    if (use.conversion.kind == Conversion::Kind::table) {
      params[use.param] = params[use.param].table(use.conversion.method);
    }
  }
  return params;
}

}  // namespace

LineSampler::LineSampler(const Distribution& distribution, DType dtype, const Engine& engine)
    : distribution_(distribution),
      dtype_(dtype),
      engine_(&engine),
      own_bits_(description().own_bits(dtype)),
      is_guarded_(!std::ranges::all_of(distribution.params(), &Param::is_on_host)) {
  if (description().sample != Sample::scalar) {
    throw InputError(
        fmt::format("{} is sampled a whole vector at a time; use fill for it", description().name));
  }
  if (own_bits_ < 8 || own_bits_ > 128 || !std::has_single_bit(static_cast<u32>(own_bits_))) {
    throw InputError(fmt::format("{} cannot own {} bits an element; choose 8, 16, 32, 64 or 128",
                                 description().name, own_bits_));
  }
  find_uses();
}

/// Traces one attempt and one retry into a kernel that is thrown away, and sees what they read.
void LineSampler::find_uses() {
  const Family& family = distribution_.family();
  std::set<ParamUse> uses;
  const Params params = params_reading(distribution_, [&](const ParamUse& use, const auto& entry) {
    if (entry) {
      throw InputError(family.name() + " takes an entry of a parameter; only fill_row can");
    }
    uses.insert(use);
    return declare_input("", use.conversion);
  });
  const auto word = [](int /*number*/) { return Value<u32>::declare(""); };
  const auto program = ir::trace({family.name()}, [&] {
    std::optional<AnyDraws::Owner> owner;
    if (!engine_->is_quasi()) {
      owner = owner_of(KeyArg::declare(""), Value<u64>::declare(""), 0);
    }
    const auto checked_attempt = [&](const AnyDraws& draws) {
      std::optional<Attempt> result;
      ir::seal([&] { result.emplace(family.trace(params, draws)); });
      draws.check_result(*result);
      return *result;
    };
    const AnyDraws draws(dtype_, *engine_, false, word, owner);
    const Attempt first = checked_attempt(draws);
    AnyArray::buffer("", first.value.type().scalar, Access::write).store(0, first.value);
    Out<bool>::declare("")[0] = first.accepted;
    may_reject_ = first.accepted.comptime() != true;
    checked_attempt(
        may_reject_ ? AnyDraws(dtype_, *engine_, true, word, owner)
                    : draws.fast_path([&](Value<bool> /*is_needed*/) { has_rare_branch_ = true; }));
    if (is_guarded_ && family.constrain != nullptr) {
      meets_constraints(family, with_tables(params, uses), dtype_);
    }
  });
  if (reads_its_place(program->kernel)) {
    throw InputError(family.name() +
                     " reads an invocation's index, which depends on the tuning; pass what it "
                     "needs as a parameter");
  }
  if (may_reject_ && engine_->is_quasi()) {
    refuse_quasi(*engine_);
  }
  is_heavy_ = arithmetic_in(*program) * (may_reject_ ? 2 : 1) > most_light_operations;
  uses_.assign(uses.begin(), uses.end());
  // A built-in always accepts in the end, and a fill with a tensor reports through its status.
  notes_giving_up_ = may_reject_ && !is_float(dtype_) && !family.is_built_in &&
                     std::ranges::none_of(distribution_.params(), &Param::is_tensor);
  notes_errors_ = notes_giving_up_ || program->error_parameter;
}

AnyDraws::Owner LineSampler::owner_of(const KeyArg& key, Value<u64> index,
                                      Value<u32> attempt) const {
  return {key, index, attempt, own_bits_ / 32};
}

ElementInputs LineSampler::inputs_of(Params params) const {
  ElementInputs inputs;
  if (is_guarded_) {
    params = with_tables(params, uses_);
    inputs.problems = guard_params(params, distribution_, dtype_);
  }
  for (const ParamUse& use : uses_) {
    inputs.params.push_back(params[use.param].read(use.conversion));
  }
  return inputs;
}

Attempt LineSampler::attempt(const AnyDraws& draws, const ElementInputs& inputs) const {
  const Params params =
      params_reading(distribution_, [&](const ParamUse& use, const auto& /*entry*/) {
        return inputs.params.at(std::ranges::find(uses_, use) - uses_.begin());
      });
  const Attempt raw = distribution_.family().trace(params, draws);
  return {cast(dtype_, raw.value), raw.accepted};
}

Sampled LineSampler::marked(std::vector<AnyValue> values,
                            const std::vector<Value<u32>>& problems) const {
  // Without constraints, numbers may give infinities too, and a tensor must give the same values.
  const Family& family = distribution_.family();
  const bool is_finite =
      !description().yields_infinity && (family.check != nullptr || family.constrain != nullptr);
  Value<u32> all = 0;
  for (std::size_t k = 0; is_guarded_ && k < values.size(); ++k) {
    Value<u32> own = problems[k];
    if (is_finite) {
      own = own | problems_of_result(values[k]);
    }
    values[k] = mark_if(own != 0, values[k]);
    all = all | own;
  }
  return {make_line(values), all};
}

LineSampler::Elements LineSampler::elements_of(const KeyArg& key, const LinePlace& line,
                                               const Inputs& inputs) const {
  const WordRuns runs =
      line.words ? line.words : random_access(*engine_, reader(), key, line, own_bits_);
  if (line.skewed_first) {
    return {key, *line.skewed_first, skewed_words(runs, line, own_bits_, 32 * engine_->block_words),
            inputs};
  }
  return {key, (line.index * line.size).named("first_index"), own_words(runs, line, own_bits_),
          inputs};
}

LineSampler::FirstAttempts LineSampler::attempt_each(const Elements& elements,
                                                     bool is_fast_path) const {
  const SideSequence side(elements.key);
  Var<bool> needs_slow_path(false, "needs_slow_path");
  Var<u32> slow_elements(0, "slow_elements");

  FirstAttempts line;
  for (u32 k = 0; k < elements.words.size(); ++k) {
    const std::vector<Value<u32>>& own = elements.words[k];
    const Value<u64> index = elements.first_index + k;
    const auto word = [&](int number) {
      const int owned = static_cast<int>(own.size());
      return number < owned ? own[number] : side.word(index, 0, number - owned);
    };
    const auto note = [&](Value<bool> is_needed) {
      needs_slow_path = needs_slow_path || is_needed;
      slow_elements |= select(is_needed, Value<u32>(1U << k), 0);
    };
    const AnyDraws draws(dtype_, *engine_, false, word, owner_of(elements.key, index, 0));
    const ElementInputs inputs = elements.inputs(k);
    const Attempt first = attempt(is_fast_path ? draws.fast_path(note) : draws, inputs);
    line.values.push_back(first.value);
    line.problems.push_back(inputs.problems);
    const Value<bool> is_settled = first.accepted || inputs.problems != 0;
    line.rejected = line.rejected | select(is_settled, Value<u32>(0), 1U << k);
  }
  line.needs_slow_path = needs_slow_path;
  line.slow_elements = slow_elements;
  return line;
}

LineSampler::FirstAttempts LineSampler::attempt_each(const KeyArg& key, const LinePlace& line,
                                                     const Inputs& inputs) const {
  return attempt_each(elements_of(key, line, inputs), false);
}

Attempt LineSampler::retry(const KeyArg& key, Value<u64> index, Value<u32> count,
                           const ElementInputs& inputs) const {
  const SideSequence side(key);
  const auto word = [&](int number) { return side.word(index, count, number); };
  const Attempt again =
      attempt(AnyDraws(dtype_, *engine_, true, word, owner_of(key, index, count)), inputs);
  if (notes_giving_up_) {
    note_error(count == most_attempts && !again.accepted);
  }
  return again;
}

Sampled LineSampler::make(const Elements& elements, bool is_fast_path) const {
  FirstAttempts line = attempt_each(elements, is_fast_path);
  const auto again = [&](Value<u32> place, Value<u32> count) {
    const Value<u64> index = elements.first_index + cast<u64>(place);
    return retry(elements.key, index, count, elements.inputs(place));
  };
  const Value<bool> gave_up =
      may_reject_ ? retry_in_line(line.values, line.rejected, again) : false;
  const Sampled sampled = marked(line.values, line.problems);
  const Value<u32> problems = sampled.problems | select(gave_up, Value<u32>(unsuited), 0);
  return {sampled.line, problems, line.needs_slow_path, line.slow_elements};
}

Sampled LineSampler::sample_fast_path(const KeyArg& key, const LinePlace& line,
                                      const Inputs& inputs) const {
  return make(elements_of(key, line, inputs), has_fast_path());
}

Sampled LineSampler::sample_slow_path(const KeyArg& key, const LinePlace& line,
                                      const Inputs& inputs) const {
  return make(elements_of(key, line, inputs), false);
}

Sampled LineSampler::sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const {
  const Elements elements = elements_of(key, line, inputs);
  if (!has_fast_path() || line.size == 1) {
    return make(elements, false);
  }
  const SourceLine here = SourceLine::here();
  const Sampled fast = make(elements, true);
  const AnyValue values = ir::declare_local(fast.line, "values", here);
  Var<u32> problems(fast.problems, "problems");
  if_(fast.needs_slow_path, [&] {
    const Sampled slow = make(elements, false);
    ir::write_local(values, slow.line, here);
    problems = slow.problems;
  });
  return {ir::read_local(values, here), problems};
}

Sampled LineSampler::sample_at(const Coordinate& coordinate, const ElementInputs& inputs) const {
  const auto half = [&](int number) { return number == 0 ? coordinate.low : coordinate.high; };
  return marked({attempt(AnyDraws(dtype_, *engine_, false, half), inputs).value},
                {inputs.problems});
}

}  // namespace variate::sampling
