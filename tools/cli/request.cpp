#include "tools/cli/request.hpp"

#include <limits>
#include <random>
#include <set>

#include <fmt/format.h>

#include "tools/cli/numbers.hpp"
#include "tools/cli/wording.hpp"
#include "variate/distributions/catalogue.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::array<std::string_view, 2> math_names = {"exact", "fast"};
/// As many as every version of NumPy loads.
constexpr std::size_t max_axes = 32;

void set_param(Distribution& distribution, std::string_view name, std::string_view value) {
  distribution.set(name, {});  // A wrong name is the first thing to hear of.
  if (value.starts_with('@') || value.find(',') != std::string_view::npos) {
    throw InputError(fmt::format("{} takes one number, as in {}=0.5, not a list or a file like {}",
                                 name, name, in_quotes(value)));
  }
  distribution.set(name, parse_number(name, value));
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
    set_param(distribution, name, word.substr(equals + 1));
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
  // Checks the parameters and the tuning. What the interpreter refuses, every device refuses.
  fill_tuning(request.distribution, request.dtype, DeviceKind::interpreter, request.options);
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
}

Device open_device(const Request& request) {
  return request.device ? Device::open(*request.device, request.device_options)
                        : Device::best(request.device_options);
}

std::string describe(const Distribution& distribution) {
  const Description& description = distribution.family().description;
  std::vector<std::string> params;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const Param& param = distribution.params()[k];
    const std::string value = param.is_number() ? "=" + exact_text(param.number()) : "";
    params.push_back(description.params[k].name + value);
  }
  return params.empty() ? description.name
                        : fmt::format("{}({})", description.name, fmt::join(params, ", "));
}

std::string_view math_name(Math math) {
  return math_names.at(static_cast<std::size_t>(math));
}

}  // namespace variate::cli
