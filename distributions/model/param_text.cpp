#include "variate/distributions/model/param_text.hpp"

#include <cmath>

#include <fmt/format.h>

namespace variate::sampling {

std::string exact_text(Number number) {
  if (number == std::floor(number) && std::abs(number) <= 0x1p64L) {
    return fmt::format("{}{:.0f}", number < 0 ? "-" : "", std::abs(number));
  }
  return fmt::format("{}", static_cast<double>(number));
}

std::string param_text(const ParamInfo& info, const Param& param) {
  if (param.is_array()) {
    return fmt::format("[{} numbers]", shape_text(param.shape()));
  }
  if (!param.is_number()) {
    return "...";
  }
  if (info.range.kind != Range::Kind::choice) {
    return exact_text(param.number());
  }
  const std::span<const std::string_view> choices = info.range.choices;
  return param.number() < 0 ? fmt::to_string(fmt::join(choices, "|"))
                            : std::string(choices[static_cast<std::size_t>(param.number())]);
}

std::string requirement_of(const ParamInfo& info) {
  std::string each(info.range.text);
  if (info.rank == 0 || info.range.kind == Range::Kind::weights) {
    return each;
  }
  return (info.rank == 1 ? "a list of numbers, each " : "a square matrix of numbers, each ") + each;
}

std::string at_text(const Shape& shape, u64 place) {
  return shape.empty() ? "" : fmt::format("at {}, ", ir::subscript_text(shape, place));
}

std::string call_text(const Distribution& distribution) {
  const Description& description = distribution.family().description;
  std::vector<std::string> params;
  params.reserve(description.params.size());
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    if (distribution.family().is_left_out(k, distribution.params()[k])) {
      continue;
    }
    params.push_back(description.params[k].name + "=" +
                     param_text(description.params[k], distribution.params()[k]));
  }
  return params.empty() ? description.name
                        : fmt::format("{}({})", description.name, fmt::join(params, ", "));
}

}  // namespace variate::sampling
