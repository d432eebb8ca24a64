#include "variate/distributions/draw/draw.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/draw/kernel_draw.hpp"
#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

/// Traces a draw as an IR function. A call is pure, retry loop and all, so the order in which C++
/// evaluates two draws cannot show in the source. A function cannot read a buffer, though.
AnyValue sample_in_function(const sampling::LineSampler& sampler, const KeyArg& key,
                            const Index& line, int line_size,
                            const sampling::ElementInputs& given) {
  const Description& description = sampler.description();
  FunctionHeader header{
      .name = fmt::format("{}_{}", description.name, name_of(Type{sampler.dtype(), line_size})),
      .inputs = {"seed", "stream", line_size == 1 ? "index" : "line"},
      .where = line.where};
  std::vector<AnyValue> arguments = {key.seed.any(), key.stream.any(), line.value};
  for (std::size_t k = 0; k < given.params.size(); ++k) {
    header.inputs.push_back(name_of_use(description, sampler.uses()[k]));
    arguments.push_back(std::get<AnyValue>(given.params[k]));
  }
  if (sampler.is_guarded()) {
    header.inputs.emplace_back("problems");
    arguments.push_back(given.problems.any());
  }
  const auto body = [&](std::span<const AnyValue> inputs) {
    const std::span params = inputs.subspan(3, given.params.size());
    sampling::ElementInputs passed{{params.begin(), params.end()},
                                   sampler.is_guarded() ? Value<u32>(inputs.back()) : 0};
    const KeyArg own_key{Value<u64>(inputs[0]), Value<u64>(inputs[1])};
    const auto same = [&](Value<u32> /*place*/) { return passed; };
    return sampler.sample(own_key, {Value<u64>(inputs[2]), line_size}, same).line;
  };
  return ir::trace_call(header, arguments, body);
}

/// Refuses two draws under one key whose elements differ in width. Element i takes the bits from i
/// times its width on, so their words would overlap even at different indices.
void claim_key(const sampling::LineSampler& sampler, const KeyArg& key, SourceLine where) {
  if (!sampler.description().length_param.empty() && sampler.description().width_param.empty()) {
    return;  // A permutation takes no words of the engine's.
  }
  ir::Builder& builder = ir::Builder::current(where);
  auto sequence = static_cast<u64>(reinterpret_cast<std::uintptr_t>(&sampler.engine()));
  for (const Value<u64>& half : {key.seed, key.stream}) {
    sequence = mixing::mix(sequence ^ builder.fingerprint(builder.resolve(half.any(), where)));
  }
  const auto bits = static_cast<u64>(sampler.element_bits());
  if (const auto first = builder.first_claim(sequence, {bits, where}); first.use != bits) {
    throw KernelError(
        where,
        fmt::format("an element of {} owns {} bits, and one of the draw at {}:{} owns {}, so under "
                    "one key they would share words and be correlated; take both from a "
                    "RandomStream, or give each a key of its own with fold_in",
                    sampler.description().name, bits, first.where.file, first.where.line,
                    first.use));
  }
}

/// Makes the kernel report a stream or an index at which the engine would repeat its words.
void note_engine_limits(const sampling::LineSampler& sampler, const KeyArg& key, const Index& line,
                        int line_size) {
  if (const u64 last = sampling::last_stream(sampler.engine()); last != ~u64{0}) {
    sampling::note_error(key.stream > last, line.where);
  }
  if (const u64 last = sampling::last_index(sampler.engine(), sampler.element_bits());
      last != ~u64{0}) {
    sampling::note_error(Value<u64>(line.value) > (last - (line_size - 1)) / line_size, line.where);
  }
}

}  // namespace

AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, EngineRef engine) {
  if (line_size < 1 || line_size > max_line_size) {
    throw KernelError(line.where,
                      fmt::format("a line holds 1 to {} values, not {}", max_line_size, line_size));
  }
  if (!engine->has_random_access()) {
    throw KernelError(line.where,
                      fmt::format("{} cannot feed a draw; use another engine", engine->name));
  }
  const auto draw = sampling::KernelDraw::of(distribution, dtype, *engine, line.where);
  claim_key(draw.sampler, key, line.where);
  note_engine_limits(draw.sampler, key, line, line_size);
  if (!is_float(dtype)) {
    sampling::note_error(draw.inputs.problems != 0, line.where);
  }
  const auto is_value = [](const auto& input) { return std::holds_alternative<AnyValue>(input); };
  if (draw.sampler.notes_errors() || !std::ranges::all_of(draw.inputs.params, is_value)) {
    return draw.sample(key, {Value<u64>(line.value), line_size});
  }
  return sample_in_function(draw.sampler, key, line, line_size, draw.inputs);
}

}  // namespace variate
