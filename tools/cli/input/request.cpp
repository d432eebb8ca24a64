#include "tools/cli/input/request.hpp"

#include <limits>
#include <random>

#include <fmt/core.h>

#include "tools/cli/input/numbers.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::array<std::string_view, 2> math_names = {"exact", "fast"};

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
      .engine = arguments.engine ? find_engine(*arguments.engine) : default_engine(),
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

/// As in NumPy, the limit applies to the non-zero axes of an empty array too.
void check_shape(const Shape& shape, DType dtype) {
  i64 bytes = size_of(dtype);
  for (const u64 length : shape) {
    if (length > 0 && __builtin_mul_overflow(bytes, length, &bytes)) {
      throw InputError(
          fmt::format("--size {} overflows: as {} it is 2^63 bytes or more; ask for fewer values",
                      shape_text(shape), name_of(dtype)));
    }
  }
}

std::optional<Shape> parse_size(const Arguments::Text& text) {
  if (!text) {
    return std::nullopt;
  }
  const std::vector<u64> lengths = parse_shape("--size", *text);
  if (lengths.size() > max_rank) {
    throw InputError(fmt::format("--size has {} axes; give at most {}", lengths.size(), max_rank));
  }
  return Shape(lengths);
}

}  // namespace

Request make_request(const Arguments& arguments) {
  std::vector<ParamFile> files;
  const Distribution distribution = parse_distribution(arguments.words, &files);
  const FillOptions options = parse_fill_options(arguments);
  Request request{
      .distribution = distribution,
      .dtype = arguments.dtype ? parse_dtype(*arguments.dtype)
                               : distribution.family().default_dtype(*options.engine),
      .key = {.seed = arguments.seed ? parse_unsigned("--seed", *arguments.seed) : fresh_seed(),
              .stream = parse_unsigned("--stream", arguments.stream.value_or("0"))},
      .options = options,
      .device = arguments.device,
      .device_options = {.threads = parse_setting("--threads", arguments.threads)},
      .files = std::move(files)};
  distribution.check(request.dtype);
  set_extent(request, parse_size(arguments.size),
             parse_unsigned("--first", arguments.first.value_or("0")));
  return request;
}

void set_extent(Request& request, const std::optional<Shape>& size, u64 first_row) {
  Shape shape = output_shape(request.distribution, size);
  if (shape.empty()) {
    shape.push_back(1);
  }
  check_shape(shape, request.dtype);
  const Sample sample = request.distribution.family().description.sample;
  // In that case the first axis runs through a single draw, which cannot be started midway.
  if (sample == Sample::ordering && size && size->size() == 1 && first_row > 0) {
    throw InputError(
        fmt::format("--first cannot start inside the one draw of {} that --size {} asks for; for "
                    "a later draw, write --size 1x{}",
                    request.distribution.family().name(), shape[0], shape[0]));
  }
  // Without a size the output must be one complete permutation. Parts of two would repeat a number.
  const bool is_one_order = !size && sample == Sample::scalar &&
                            !request.distribution.family().description.length_param.empty();
  if (is_one_order && shape.size() == 1 && shape[0] > 0 && first_row % shape[0] != 0) {
    throw InputError(
        fmt::format("--first {0} starts inside an order of {1}, and would join parts of two; for a "
                    "later order, "
                    "write --size 1x{1}, and for a slice, give its --size",
                    first_row, shape[0]));
  }
  // A single vector or matrix counts as one row, so `--first` counts those.
  const bool is_one_row = shape.size() == sample_axes(sample);
  const u64 row_length = element_count(Shape(std::span(shape).subspan(is_one_row ? 0 : 1)));
  const u64 count = element_count(shape);
  u64 first = 0;
  if (__builtin_mul_overflow(first_row, row_length, &first) || (count > 0 && count - 1 > ~first)) {
    throw InputError(fmt::format(
        "--size {} from --first {} runs past the index 2^64; start earlier, or use another stream",
        shape_text(shape), first_row));
  }
  request.shape = shape;
  request.count = count;
  request.options.first = first;
  request.options.dimensions = std::max<u64>(row_length, 1);
  check_fill(request.distribution, request.dtype, shape, request.key, request.options);
}

Device open_device(const Request& request) {
  return request.device ? Device::open(*request.device, request.device_options)
                        : Device::best(request.device_options);
}

std::string_view math_name(Math math) {
  return math_names.at(static_cast<std::size_t>(math));
}

FillSpec fill_spec(const Arguments& arguments) {
  const Request request = make_request(arguments);
  return {request.distribution, request.dtype, request.shape, request.key, request.options};
}

}  // namespace variate::cli
