#include "variate/distributions/fill/walks/operands.hpp"

#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

using Kind = ParamSource::Kind;

/// The uses are sorted, and all of one tensor share its buffer.
bool shares_buffer(const Signature& signature, const std::vector<ParamUse>& uses, std::size_t k) {
  return signature.params[uses[k].param].kind == Kind::tensor && k > 0 &&
         uses[k - 1].param == uses[k].param;
}

}  // namespace

Operands::Operands(const Signature& signature, const Distribution& distribution, DType out_dtype,
                   std::vector<ParamUse> uses)
    : signature_(signature),
      distribution_(distribution),
      uses_(std::move(uses)),
      out_(AnyArray::buffer("out", out_dtype, Access::write)) {
  if (signature.has_device_keys) {
    keys_ = In<u64>::declare("keys");
  } else {
    keys_ = KeyArg::declare("");
  }
  const Description& description = distribution.family().description;
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    const ParamUse& use = uses_[k];
    const ParamSource& source = signature.params[use.param];
    const std::string name = name_of_use(description, use);
    if (shares_buffer(signature, uses_, k)) {
      sources_.push_back(sources_.back());
    } else if (source.kind == Kind::tensor) {
      sources_.emplace_back(
          AnyArray::buffer(description.params[use.param].name, source.dtype, Access::read));
    } else if (source.kind == Kind::array) {
      sources_.emplace_back(AnyArray::buffer(name, use.form.dtype, Access::read));
    } else {
      sources_.emplace_back(declare_input(name, use.form));
    }
  }
  if (signature.has_tensor()) {
    status_ = InOut<u32>::declare("status");
  }
  places_.emplace(signature, description);
}

void Operands::add_arguments(Arguments& arguments, const Signature& signature,
                             const std::vector<ParamUse>& uses, const FillCall& call,
                             const Layout& box) {
  arguments.push_back(call.out.argument());
  if (call.keys != nullptr) {
    arguments.push_back(keys_argument(*call.keys));
  } else {
    arguments.push_back(runtime::Argument::scalar(call.key.seed));
    arguments.push_back(runtime::Argument::scalar(call.key.stream));
  }
  for (std::size_t k = 0; k < uses.size(); ++k) {
    const Param& param = call.distribution.params()[uses[k].param];
    if (!shares_buffer(signature, uses, k)) {
      arguments.push_back(param.is_tensor() ? param.tensor().buffer().argument()
                                            : argument_for(param, uses[k].form, call.device));
    }
  }
  if (signature.has_tensor()) {
    arguments.push_back(call.status);
  }
  Places::add_arguments(arguments, signature, box);
}

KeyArg Operands::key(const Place& place) const {
  if (const auto* words = std::get_if<In<u64>>(&keys_)) {
    return {(*words)[place[key_mover]].named("seed"),
            (*words)[place[key_mover] + 1].named("stream")};
  }
  return std::get<KeyArg>(keys_);
}

ParamInput Operands::load(const ParamUse& use, const Place& place, Value<u64> offset,
                          int count) const {
  const auto& source = sources_.at(std::ranges::find(uses_, use) - uses_.begin());
  if (const auto* buffer = std::get_if<AnyArray>(&source)) {
    return buffer->load(place[first_param_mover + use.param] + offset, count);
  }
  return std::get<ParamInput>(source);
}

Operands::Loaded Operands::load_fixed(const Place& place) const {
  Loaded loaded(uses_.size());
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (!signature_.params[uses_[k].param].varies_in_row) {
      loaded[k] = shares_buffer(signature_, uses_, k) ? loaded[k - 1] : load(uses_[k], place, 0);
    }
  }
  return loaded;
}

Operands::Loaded Operands::load_varying(Loaded fixed, const Place& place, Value<u64> position,
                                        int count) const {
  for (std::size_t k = 0; k < uses_.size(); ++k) {
    if (signature_.params[uses_[k].param].varies_in_row) {
      fixed[k] = shares_buffer(signature_, uses_, k) ? fixed[k - 1]
                                                     : load(uses_[k], place, position, count);
    }
  }
  return fixed;
}

Params Operands::params_of(const Loaded& loaded, Value<u32> element) const {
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
    if (signature_.params[uses_[k].param].kind == Kind::tensor) {
      params[uses_[k].param] = std::get<AnyValue>(own[k]);
    }
  }
  return params;
}

void Operands::report(Value<u32> problems) const {
  if (status_) {
    report_problems(*status_, problems);
  }
}

}  // namespace variate::sampling
