#include "variate/distributions/fill/plan/label.hpp"

#include <sstream>

#include <fmt/core.h>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/params/conversions.hpp"
#include "variate/distributions/params/logit_offset.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"

namespace variate::sampling {
namespace {

constexpr std::string_view before_tuning = "; ";

std::string_view name_of(Pattern pattern) {
  switch (pattern) {
    case Pattern::flat: return "flat";
    case Pattern::rows: return "rows";
    case Pattern::scattered: return "scattered";
    case Pattern::blocks: return "blocks";
    case Pattern::vectors: break;
  }
  return "vectors";
}

std::string frozen_text(Number number) {
  const bool is_double = HostScalar(number).dtype == DType::f64;
  return is_double ? fmt::format("{}", static_cast<double>(number)) : fmt::format("{:.0f}", number);
}

/// Empty for a plain argument and for a default choice, so that a later release may add either.
std::string param_label(const ParamInfo& info, const Param& param, const Param& preset,
                        const ParamSource& source) {
  if (info.range.kind == Range::Kind::choice) {
    const Number choice = param.number();
    const bool is_default = choice < 0 || choice == preset.number();
    return is_default ? "" : std::string(info.range.choices[static_cast<std::size_t>(choice)]);
  }
  if (param.is_comptime()) {
    return frozen_text(param.number());
  }
  const auto& [kind, dtype, varies_in_row] = source;
  if (kind == ParamSource::Kind::argument) {
    return "";
  }
  return fmt::format("{}{}", kind == ParamSource::Kind::array ? "array" : variate::name_of(dtype),
                     varies_in_row ? "[each]" : "[]");
}

/// Whether an earlier release gave wrong values for this fill, which its bundles still hold.
bool is_corrected(const Family& family, const Engine& engine, const Signature& signature) {
  if (family.name() == "categorical") {
    const ParamSource& logits = signature.params.front();
    return logits.kind == ParamSource::Kind::tensor && may_need_offset(logits.dtype);
  }
  return family.description.output == Output::word &&
         (&engine == &threefry2x64_engine || &engine == &threefry4x64_engine);
}

}  // namespace

std::string meaning_of(const Distribution& distribution, DType dtype, const Engine& engine,
                       Math math, const Signature& signature) {
  const Family& family = distribution.family();
  if (!family.is_built_in || !is_built_in(engine) || !signature.is_general()) {
    return "";
  }
  // A structured binding, so that a new member cannot be forgotten here.
  const auto& [pattern, rank, has_device_keys, has_team, has_log_prob, has_mask, sources, special] =
      signature;
  std::string text = fmt::format("{} {} {} {} {}{}{}{}{}", family.name(), variate::name_of(dtype),
                                 engine.name, name_of(pattern), rank,
                                 math == Math::fast ? " fast" : "", has_device_keys ? " keys" : "",
                                 has_team ? " team" : "", has_log_prob ? " log_prob" : "");
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const ParamInfo& info = family.description.params[k];
    if (family.is_left_out(k, distribution.params()[k])) {
      continue;
    }
    const std::string form =
        param_label(info, distribution.params()[k], family.defaults[k], sources[k]);
    text += form.empty() ? "" : fmt::format(" {}={}", info.name, form);
  }
  return is_corrected(family, engine, signature) ? text + " corrected" : text;
}

std::string fill_label(const std::string& meaning, const Tuning& tuning) {
  const auto& [line_size, values_per_thread, unroll, workgroup_size] = tuning;
  return fmt::format("{}{}{} {} {} {}", meaning, before_tuning, line_size, values_per_thread,
                     unroll, workgroup_size);
}

std::optional<Tuning> bundled_tuning(const std::string& meaning, const Tuning& usual,
                                     const Device& device) {
  if (runtime::complete_label(fill_label(meaning, usual), device.info().architecture) == "") {
    return usual;
  }
  const std::optional<std::string> numbers =
      runtime::complete_label(meaning + std::string(before_tuning), device.info().architecture);
  Tuning tuning;
  std::istringstream words(numbers.value_or(""));
  words.imbue(std::locale::classic());
  words >> tuning.line_size >> tuning.values_per_thread >> tuning.unroll >> tuning.workgroup_size;
  return words ? std::optional(tuning) : std::nullopt;
}

}  // namespace variate::sampling
