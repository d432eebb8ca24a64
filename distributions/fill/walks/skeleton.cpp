#include "variate/distributions/fill/walks/skeleton.hpp"

#include <algorithm>

namespace variate::sampling {
namespace {

using Kind = ParamSource::Kind;

/// A CPU streams a write-only output past its caches, which would make late retries slow.
Access access_for(const Signature& signature, const LineSampler& sampler) {
  const bool retries_late = signature.pattern == Pattern::flat && sampler.gains_by_late_retries();
  return retries_late ? Access::read_write : Access::write;
}

}  // namespace

Skeleton::Skeleton(ArgumentList& arguments, const Signature& signature, const Tuning& tuning,
                   const LineSampler& sampler)
    : Skeleton(arguments, signature, tuning, sampler.distribution(), sampler.uses(),
               sampler.dtype(), access_for(signature, sampler)) {
  sampler_ = &sampler;
}

Skeleton::Skeleton(ArgumentList& arguments, const Signature& signature, const Tuning& tuning,
                   const Distribution& distribution, std::vector<ParamUse> uses, DType stored,
                   Access access)
    : arguments_(arguments),
      signature_(signature),
      tuning_(tuning),
      distribution_(distribution),
      uses_(std::move(uses)),
      out_(arguments.buffer("out", stored, access, [](const Launch& at) { return at.out; })) {
  if (signature.has_device_keys) {
    keys_ = arguments.declare<In<u64>>(
        "keys", [](const Launch& at) { return keys_argument(*at.call.keys); });
  } else {
    keys_ = KeyArg{
        arguments.scalar<u64>("seed", [](const Launch& at) { return at.call.key.seed; }),
        arguments.scalar<u64>("stream", [](const Launch& at) { return at.call.key.stream; })};
  }
  if (signature.pattern == Pattern::flat) {
    first_ = arguments.scalar<u64>("first", [](const Launch& at) { return at.first; });
  }
  for (std::size_t use = 0; use < uses_.size(); ++use) {
    declare_source(use);
  }
  if (signature.may_find_problems()) {
    status_ =
        arguments.declare<InOut<u32>>("status", [](const Launch& at) { return at.call.status; });
  }
  if (signature.pattern != Pattern::flat && !signature.special.blocks) {
    places_.emplace(declare_places(arguments, signature, distribution.family().description));
  }
}

void Skeleton::declare_source(std::size_t use) {
  const Description& description = distribution_.family().description;
  const std::size_t param = uses_[use].param;
  const ParamSource& source = signature_.params[param];
  const std::string name = name_of_use(description, uses_[use]);
  if (shares_buffer(use)) {
    sources_.push_back(sources_.back());
  } else if (source.is_raw()) {
    sources_.emplace_back(arguments_.raw(description.params[param].name, param, source.dtype));
  } else if (source.kind == Kind::array) {
    sources_.emplace_back(arguments_.converted_each(name, uses_[use]));
  } else {
    const ParamInput input = arguments_.converted(name, uses_[use]);
    sources_.emplace_back(signature_.special.stages_table
                              ? std::get<QuantileTable>(input).staged(out_.dtype())
                              : input);
  }
}

bool Skeleton::shares_buffer(std::size_t use) const {
  return signature_.params[uses_[use].param].is_raw() && use > 0 &&
         uses_[use - 1].param == uses_[use].param;
}

LineSampler::Inputs Skeleton::fixed_inputs() const {
  return [inputs = ElementInputs{load_fixed({})}](Value<u32> /*element*/) { return inputs; };
}

KeyArg Skeleton::key(const Place& place) const {
  if (const auto* words = std::get_if<In<u64>>(&keys_)) {
    return {(*words)[place[key_cursor]].named("seed"),
            (*words)[place[key_cursor] + 1].named("stream")};
  }
  return std::get<KeyArg>(keys_);
}

ParamInput Skeleton::load(const ParamUse& use, const Place& place, Value<u64> offset,
                          int count) const {
  const auto& source = sources_.at(std::ranges::find(uses_, use) - uses_.begin());
  if (const auto* buffer = std::get_if<AnyArray>(&source)) {
    return buffer->load(place[first_param_cursor + use.param] + offset, count);
  }
  return std::get<ParamInput>(source);
}

Skeleton::Loaded Skeleton::load_fixed(const Place& place) const {
  Loaded loaded(uses_.size());
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (!signature_.params[uses_[k].param].varies_in_row) {
      loaded[k] = shares_buffer(k) ? loaded[k - 1] : load(uses_[k], place, 0);
    }
  }
  return loaded;
}

Skeleton::Loaded Skeleton::load_varying(Loaded fixed, const Place& place, Value<u64> position,
                                        int count) const {
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (signature_.params[uses_[k].param].varies_in_row) {
      fixed[k] = shares_buffer(k) ? fixed[k - 1] : load(uses_[k], place, position, count);
    }
  }
  return fixed;
}

Skeleton::Loaded Skeleton::load_with(
    const std::function<AnyValue(const AnyArray&, std::size_t)>& load) const {
  Loaded loaded(uses_.size());
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (const auto* buffer = std::get_if<AnyArray>(&sources_[k])) {
      loaded[k] =
          shares_buffer(k) ? loaded[k - 1] : load(*buffer, first_param_cursor + uses_[k].param);
    } else {
      loaded[k] = std::get<ParamInput>(sources_[k]);
    }
  }
  return loaded;
}

ElementInputs Skeleton::inputs_of(const Loaded& loaded, Value<u32> element) const {
  Loaded own = loaded;
  for (ParamInput& input : own) {
    if (auto* line = std::get_if<AnyValue>(&input); line != nullptr && line->type().width > 1) {
      const std::optional<u32> known = element.comptime();
      *line = known ? ir::extract(*line, static_cast<int>(*known), SourceLine::here())
                    : ir::pick(*line, element.any(), SourceLine::here());
    }
  }
  Params params =
      params_reading(distribution_, [this, own](const ParamUse& use, const auto& /*entry*/) {
        return own.at(std::ranges::find(uses_, use) - uses_.begin());
      });
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (signature_.params[uses_[k].param].is_raw()) {
      params[uses_[k].param] = std::get<AnyValue>(own[k]);
    }
  }
  return sampler_->inputs_of(params);
}

void Skeleton::report(Value<u32> problems) const {
  if (status_) {
    report_problems(*status_, problems);
  }
}

void Skeleton::store_clipped(Value<u64> position, AnyValue line) const {
  const int line_size = line.type().width;
  const auto store_each = [&] {
    for_<u32>(0, line_size, [&](Value<u32> k) {
      const Value<u64> element = (position + cast<u64>(k)).named("element");
      if_(element < size(), [&] { store(element, ir::pick(line, k.any(), SourceLine::here())); });
    });
  };
  if (line_size == 1) {
    store_each();
    return;
  }
  const Value<u64> starts = (max(size(), line_size - 1) - (line_size - 1)).named("whole_starts");
  if_(position < starts, [&] { store(position, line); }, store_each);
}

}  // namespace variate::sampling
