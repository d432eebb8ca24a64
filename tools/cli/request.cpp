#include "tools/cli/request.hpp"

#include <limits>
#include <random>
#include <set>

#include <fmt/format.h>

#include "tools/cli/numbers.hpp"
#include "tools/cli/wording.hpp"
#include "variate/distributions/catalogue.hpp"
#include "variate/distributions/weights.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::array<std::string_view, 2> math_names = {"exact", "fast"};
/// As many as every version of NumPy loads.
constexpr std::size_t max_axes = 32;

Weights parse_weights(std::string_view name, std::string_view list) {
  std::vector<double> weights;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string entry = fmt::format("{}[{}]", name, weights.size());
    weights.push_back(static_cast<double>(parse_number(entry, list.substr(start, end - start))));
    start = end + 1;
  }
  return Weights(std::move(weights));
}

Param parse_param(const ParamInfo& info, std::string_view text) {
  const std::string& name = info.name;
  if (info.range.kind == Range::Kind::choice) {
    return Param::comptime(find_name(name, text, info.range.choices));
  }
  if (info.range.kind == Range::Kind::weights && !text.starts_with('@')) {
    return parse_weights(name, text);
  }
  if (text.starts_with('@') || text.find(',') != std::string_view::npos) {
    const bool is_list = info.range.kind == Range::Kind::weights;
    throw InputError(fmt::format("{} takes {}, as in {}={}, not {}", name,
                                 is_list ? "a list of numbers" : "one number", name,
                                 is_list ? "1,2,5" : "0.5", in_quotes(text)));
  }
  return parse_number(name, text);
}

Distribution parse_distribution(std::span<const std::string> words) {
  if (words.empty()) {
    throw InputError("name a distribution, as in 'normal'; 'variate list' shows them all");
  }
  Distribution distribution = find_distribution(words.front());
  std::set<std::string_view> given;
  for (const std::string_view word : words.subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      throw InputError(fmt::format("write a parameter as NAME=VALUE, not {}; see 'variate list {}'",
                                   in_quotes(word), words.front()));
    }
    const std::string_view name = word.substr(0, equals);
    const Family& family = distribution.family();
    distribution.set(name, parse_param(family.description.params[family.find_param(name)],
                                       word.substr(equals + 1)));
    if (!given.insert(name).second) {
      throw InputError(fmt::format("the parameter {} is given more than once; keep one", name));
    }
  }
  return distribution;
}

/// To the library 0 means the default, which here is asked for by leaving the option out.
int parse_setting(std::string_view name, const Arguments::Text& text) {
  if (!text) {
    return 0;
  }
  const Number value = parse_number(name, *text);
  if (value > std::numeric_limits<int>::max()) {
    throw InputError(
        fmt::format("{} {} is far too large; leave it out for the default", name, *text));
  }
  if (!(value >= 1) || value != static_cast<int>(value)) {
    throw InputError(fmt::format(
        "{} must be a whole number from 1, not {}; leave it out for the default", name, *text));
  }
  return static_cast<int>(value);
}

FillOptions parse_fill_options(const Arguments& arguments) {
  return {
      .engine = arguments.engine ? &find_engine(*arguments.engine) : &default_engine(),
      .math = static_cast<Math>(find_name("math", arguments.math.value_or("exact"), math_names)),
      .tuning = {
          .line_size = parse_setting("--line-size", arguments.line_size),
          .values_per_thread = parse_setting("--values-per-thread", arguments.values_per_thread),
          .unroll = parse_setting("--unroll", arguments.unroll),
          .workgroup_size = parse_setting("--workgroup-size", arguments.workgroup_size)}};
}

u64 fresh_seed() {
  std::random_device entropy;
  return std::uniform_int_distribution<u64>()(entropy);
}

/// Like NumPy, it holds the other axes of an empty array to the limit too.
void check_shape(const std::vector<u64>& shape, DType dtype) {
  if (shape.size() > max_axes) {
    throw InputError(fmt::format("--size has {} axes; give at most {}", shape.size(), max_axes));
  }
  i64 bytes = size_of(dtype);
  for (const u64 length : shape) {
    if (length > 0 && __builtin_mul_overflow(bytes, length, &bytes)) {
      throw InputError(
          fmt::format("--size {} overflows: as {} it is 2^63 bytes or more; ask for fewer values",
                      fmt::join(shape, "x"), name_of(dtype)));
    }
  }
}

}  // namespace

Request make_request(const Arguments& arguments) {
  const Distribution distribution = parse_distribution(arguments.words);
  const FillOptions options = parse_fill_options(arguments);
  Request request{
      .distribution = distribution,
      .dtype = arguments.dtype ? parse_dtype(*arguments.dtype)
                               : distribution.family().default_dtype(*options.engine),
      .key = {.seed = arguments.seed ? parse_whole("--seed", *arguments.seed) : fresh_seed(),
              .stream = parse_whole("--stream", arguments.stream.value_or("0"))},
      .options = options,
      .device = arguments.device,
      .device_options = {.threads = parse_setting("--threads", arguments.threads)}};
  set_extent(request, parse_shape("--size", arguments.size.value_or("1")),
             parse_whole("--first", arguments.first.value_or("0")));
  return request;
}

void set_extent(Request& request, std::vector<u64> shape, u64 first_row) {
  check_shape(shape, request.dtype);
  u64 row_length = 1;
  for (const u64 length : std::span(shape).subspan(1)) {
    row_length *= length;
  }
  const u64 count = shape.front() * row_length;
  u64 first = 0;
  if (__builtin_mul_overflow(first_row, row_length, &first) || (count > 0 && count - 1 > ~first)) {
    throw InputError(fmt::format(
        "--size {} from --first {} runs past the index 2^64; start earlier, or use another stream",
        fmt::join(shape, "x"), first_row));
  }
  request.shape = std::move(shape);
  request.count = count;
  request.options.first = first;
  request.options.dimensions = std::max<u64>(row_length, 1);
  check_fill(request.distribution, request.dtype, {count}, request.key, request.options);
}

Device open_device(const Request& request) {
  return request.device ? Device::open(*request.device, request.device_options)
                        : Device::best(request.device_options);
}

std::string param_text(const ParamInfo& info, const Param& param) {
  if (param.is_array()) {
    return fmt::format("[{} numbers]", param.array().size());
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

std::string describe(const Distribution& distribution) {
  const Description& description = distribution.family().description;
  std::vector<std::string> params;
  params.reserve(description.params.size());
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    params.push_back(description.params[k].name + "=" +
                     param_text(description.params[k], distribution.params()[k]));
  }
  return params.empty() ? description.name
                        : fmt::format("{}({})", description.name, fmt::join(params, ", "));
}

std::string_view math_name(Math math) {
  return math_names.at(static_cast<std::size_t>(math));
}

}  // namespace variate::cli
