#include "variate/distributions/fill/line_sampler.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "variate/ir/front.hpp"
#include "variate/ir/front/trace.hpp"
#include "variate/ir/program.hpp"

namespace variate::sampling {
namespace {

/// After this many, an element gets a marker. A sampler that accepts one attempt in a hundred comes
/// so far once in 10^71 elements, so it is only for one that never accepts.
constexpr u32 most_attempts = 1U << 14;

/// Runs `retry(place, attempt)` on each element whose bit is set in `rejected`, until all are
/// accepted. Returns whether it gave up on one.
///
/// A line shares one loop. Rejections are rare, so the lanes of a warp or a vector then go round
/// once or twice a line, where a loop for each element would make them go round for most elements.
Value<bool> retry_rejected(std::vector<AnyValue>& values, Value<u32> rejected,
                           const std::function<Attempt(Value<u32>, Value<u32>)>& retry) {
  const SourceLine here = SourceLine::here();
  for (AnyValue& value : values) {
    value = ir::declare_local(value, "value", here);
  }
  Var<u32> pending(rejected, "pending");
  Var<u32> attempt(1, "attempt");
  Var<bool> gave_up(false, "gave_up");
  loop([&] {
    break_if(pending == 0);
    const Value<u32> lowest = (pending & -pending).named("lowest");
    const Value<u32> place = values.size() == 1 ? 0 : popcount(lowest - 1).named("place");
    const Attempt again = retry(place, attempt);
    const AnyValue value = mark_if(!again.accepted, again.value);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const AnyValue old = ir::read_local(values[k], here);
      ir::write_local(values[k], ir::apply(ir::Op::select, {(place == k).any(), value, old}, here),
                      here);
    }
    const Value<bool> is_done = (again.accepted || attempt == most_attempts).named("is_done");
    gave_up = gave_up || (is_done && !again.accepted);
    pending = select(is_done, pending ^ lowest, pending);
    attempt = select(is_done, 1, attempt + 1);
  });
  for (AnyValue& value : values) {
    value = ir::read_local(value, here);
  }
  return gave_up;
}

/// An f64 normal is below this, and a gamma with its retry above.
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

bool is_unchecked(const Param& param) {
  return param.is_value() || param.is_tensor();
}

}  // namespace

LineSampler::LineSampler(const Distribution& distribution, DType dtype, const Engine& engine)
    : distribution_(distribution),
      dtype_(dtype),
      engine_(&engine),
      own_bits_(description().own_bits(dtype)),
      is_guarded_(std::ranges::any_of(distribution.params(), is_unchecked)) {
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
  const Params params = params_reading(distribution_, [&](const ParamUse& use, auto /*entry*/) {
    uses.insert(use);
    return declare_input("", use.form);
  });
  const auto word = [](int /*number*/) { return Value<u32>::declare(""); };
  const auto program = ir::trace({family.name()}, [&] {
    std::optional<AnyDraws::Owner> owner;
    if (engine_->kind != Engine::Kind::quasi) {
      owner = {KeyArg::declare(""), Value<u64>::declare("")};
    }
    const AnyDraws draws(dtype_, *engine_, false, word, owner);
    const Attempt first = family.trace(params, draws);
    AnyArray::buffer("", first.value.type().scalar, Access::write).store(0, first.value);
    Out<bool>::declare("")[0] = first.accepted;
    may_reject_ = first.accepted.comptime() != true;
    if (may_reject_) {
      family.trace(params, AnyDraws(dtype_, *engine_, true, word, owner));
    } else {
      family.trace(params,
                   draws.hasty([&](Value<bool> /*is_needed*/) { has_rare_branch_ = true; }));
    }
    if (is_guarded_ && family.is_valid != nullptr) {
      family.is_valid(params, dtype_);
    }
  });
  if (may_reject_ && engine_->kind == Engine::Kind::quasi) {
    refuse_quasi(*engine_);
  }
  is_heavy_ = arithmetic_in(*program) * (may_reject_ ? 2 : 1) > most_light_operations;
  uses_.assign(uses.begin(), uses.end());
}

ElementInputs LineSampler::inputs_of(Params params) const {
  ElementInputs inputs;
  if (is_guarded_) {
    inputs.problems = guard_params(params, distribution_.family(), dtype_);
  }
  for (const ParamUse& use : uses_) {
    inputs.params.push_back(params[use.param].read(use.form));
  }
  return inputs;
}

Attempt LineSampler::attempt(const AnyDraws& draws, const ElementInputs& inputs) const {
  const Params params = params_reading(distribution_, [&](const ParamUse& use, auto /*entry*/) {
    return inputs.params.at(std::ranges::find(uses_, use) - uses_.begin());
  });
  const Attempt raw = distribution_.family().trace(params, draws);
  return {cast(dtype_, raw.value), raw.accepted};
}

Sampled LineSampler::marked(std::vector<AnyValue> values,
                            const std::vector<Value<u32>>& problems) const {
  Value<u32> all = 0;
  for (std::size_t k = 0; is_guarded_ && k < values.size(); ++k) {
    Value<u32> own = problems[k];
    if (!description().yields_infinity) {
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
  return {key, (line.index * line.size).named("first_index"), own_words(runs, line, own_bits_),
          inputs};
}

Sampled LineSampler::make(const Elements& elements, bool is_hasty) const {
  const SideSequence side(elements.key);
  Var<bool> needs_care(false, "needs_care");
  const auto note = [&](Value<bool> is_needed) { needs_care = needs_care || is_needed; };

  std::vector<AnyValue> values;
  std::vector<Value<u32>> problems;
  Value<u32> rejected = 0;
  for (u32 k = 0; k < elements.words.size(); ++k) {
    const std::vector<Value<u32>>& own = elements.words[k];
    const Value<u64> index = elements.first_index + k;
    const auto word = [&](int number) {
      const int owned = static_cast<int>(own.size());
      return number < owned ? own[number] : side.word(index, 0, number - owned);
    };
    const AnyDraws draws(dtype_, *engine_, false, word, {{elements.key, index}});
    const ElementInputs inputs = elements.inputs(k);
    const Attempt first = attempt(is_hasty ? draws.hasty(note) : draws, inputs);
    values.push_back(first.value);
    problems.push_back(inputs.problems);
    rejected = rejected | select(first.accepted || inputs.problems != 0, Value<u32>(0), 1U << k);
  }
  const auto retry = [&](Value<u32> place, Value<u32> count) {
    const Value<u64> index = elements.first_index + cast<u64>(place);
    const auto word = [&](int number) { return side.word(index, count, number); };
    return attempt(AnyDraws(dtype_, *engine_, true, word, {{elements.key, index}}),
                   elements.inputs(place));
  };
  const Value<bool> gave_up = may_reject_ ? retry_rejected(values, rejected, retry) : false;
  const Sampled sampled = marked(values, problems);
  return {sampled.line, sampled.problems | select(gave_up, Value<u32>(unsuited), 0), needs_care};
}

Sampled LineSampler::sample_hastily(const KeyArg& key, const LinePlace& line,
                                    const Inputs& inputs) const {
  return make(elements_of(key, line, inputs), gains_by_haste());
}

Sampled LineSampler::sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const {
  const Elements elements = elements_of(key, line, inputs);
  if (!gains_by_haste() || line.size == 1) {
    return make(elements, false);
  }
  const SourceLine here = SourceLine::here();
  const Sampled hasty = make(elements, true);
  const AnyValue values = ir::declare_local(hasty.line, "values", here);
  Var<u32> problems(hasty.problems, "problems");
  if_(hasty.needs_care, [&] {
    const Sampled careful = make(elements, false);
    ir::write_local(values, careful.line, here);
    problems = careful.problems;
  });
  return {ir::read_local(values, here), problems};
}

Sampled LineSampler::sample_at(Value<u64> fraction, const ElementInputs& inputs) const {
  const auto half = [&](int number) {
    return number == 0 ? low_half(fraction) : high_half(fraction);
  };
  return marked({attempt(AnyDraws(dtype_, *engine_, false, half), inputs).value},
                {inputs.problems});
}

}  // namespace variate::sampling
