#include "variate/ir/text/log.hpp"

#include <map>

#include <fmt/args.h>
#include <fmt/format.h>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/text/print.hpp"

namespace variate::ir {
namespace {

using Arguments = fmt::dynamic_format_arg_store<fmt::format_context>;

u64 take_bits(DType dtype, std::span<const u32>& words) {
  const bool is_wide = size_of(dtype) == 8;
  const u64 bits = words[0] | (is_wide ? u64{words[1]} << 32 : 0);
  words = words.subspan(is_wide ? 2 : 1);
  return bits;
}

void add_scalar(Arguments& arguments, DType dtype, u64 bits) {
  if (dtype == DType::f64) {
    arguments.push_back(from_bits<double>(bits));
  } else if (is_float(dtype)) {
    arguments.push_back(from_bits<float>(evaluate(Op::convert, DType::f32, dtype, {bits})));
  } else if (dtype == DType::boolean) {
    arguments.push_back(bits != 0);
  } else if (is_signed(dtype)) {
    arguments.push_back(sign_extend(dtype, bits));
  } else {
    arguments.push_back(bits);
  }
}

std::string take_record(const LogFormat& format, std::span<const u32>& words) {
  Arguments arguments;
  for (const Type type : format.types) {
    if (!type.is_line()) {
      add_scalar(arguments, type.scalar, take_bits(type.scalar, words));
      continue;
    }
    std::vector<std::string> elements(type.width);
    for (std::string& element : elements) {
      element = print_scalar(type.scalar, take_bits(type.scalar, words));
    }
    arguments.push_back(fmt::format("[{}]", fmt::join(elements, ", ")));
  }
  return fmt::vformat(format.text, arguments) + '\n';
}

}  // namespace

std::string format_record(const LogFormat& format, std::span<const u32> words) {
  return take_record(format, words);
}

std::string format_log(const Program& program, std::span<const u32> log) {
  std::map<std::pair<u32, u32>, std::string> by_invocation;
  std::span<const u32> rest = log.subspan(1);
  while (!rest.empty() && rest[0] != 0) {
    const LogFormat& format = program.log_formats.at(rest[0] - 1);
    std::string& lines = by_invocation[{rest[1], rest[2]}];
    rest = rest.subspan(3);
    lines += take_record(format, rest);
  }
  std::string text;
  for (const auto& [invocation, lines] : by_invocation) {
    text += lines;
  }
  if (log[0] >= log_words) {
    text += "[the log is full, and some lines are lost; print from fewer invocations]\n";
  }
  return text;
}

}  // namespace variate::ir
