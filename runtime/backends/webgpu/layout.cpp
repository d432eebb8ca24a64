#include "variate/runtime/backends/webgpu/layout.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/ir/support/round_up.hpp"

namespace variate::runtime::webgpu {
namespace {

/// A kernel indexes a region's words with a u32.
constexpr u64 largest_region = u64{1} << 34;

const BlockMemory& memory_of(const Argument& argument) {
  return *static_cast<const BlockMemory*>(argument.memory);
}

bool has_elements(const Argument& argument) {
  return argument.memory != nullptr && argument.size > 0;
}

}  // namespace

Layout::Layout(const ir::Program& program, std::span<const Argument> arguments,
               const Limits& limits)
    : arguments_(arguments), windows_(arguments.size()) {
  placement_.page_bytes = page_bytes(limits);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (has_elements(arguments[k]) && windows_[k].end == 0) {
      place(sharers(program, k), limits);
    }
  }
}

u32 Layout::word(const codegen::WordSource& source) const {
  using Part = codegen::WordSource::Part;
  const Argument& argument = arguments_[source.parameter];
  if (source.part == Part::offset) {
    const u64 bytes = argument.offset - windows_[source.parameter].begin;
    return static_cast<u32>(bytes / size_of(argument.dtype));
  }
  const u64 whole = source.part == Part::size ? argument.size : argument.bits;
  return static_cast<u32>(whole >> (32 * source.number));
}

GroupEntry Layout::binding(const codegen::WordSource& source) const {
  const Argument& argument = arguments_[source.parameter];
  if (!has_elements(argument)) {
    return {};
  }
  const Window& window = windows_[source.parameter];
  const u64 begin = window.begin + u64{source.number} * placement_.page_bytes;
  const u64 end =
      window.is_paged ? std::min(begin + placement_.page_bytes, window.end) : window.end;
  return memory_of(argument).binding(begin, end);
}

std::vector<std::size_t> Layout::sharers(const ir::Program& program, std::size_t parameter) const {
  std::vector<std::size_t> found;
  bool is_written = false;
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    if (has_elements(arguments_[k]) && arguments_[k].memory == arguments_[parameter].memory) {
      found.push_back(k);
      is_written = is_written || program.parameters[k].access != Access::read;
    }
  }
  return is_written ? found : std::vector{parameter};
}

void Layout::place(const std::vector<std::size_t>& parameters, const Limits& limits) {
  Window window{.begin = ~u64{0}};
  u64 last_start = 0;
  for (const std::size_t k : parameters) {
    const Argument& argument = arguments_[k];
    const u64 end = argument.offset + argument.size * size_of(argument.dtype);
    window.begin = std::min(window.begin, argument.offset);
    window.end = std::max(window.end, round_up(end, 4));
    last_start = std::max(last_start, argument.offset);
  }
  window.begin -= window.begin % limits.storage_alignment;
  const Argument& first = arguments_[parameters[0]];
  window.is_paged = window.end - window.begin > binding_limit(limits) ||
                    !memory_of(first).is_contiguous(window.begin, window.end);

  u64 pages = 1;
  if (window.is_paged) {
    window.begin -= window.begin % placement_.page_bytes;
    pages = (window.end - window.begin - 1) / placement_.page_bytes + 1;
  }
  if (window.end - window.begin > largest_region ||
      (last_start - window.begin) / size_of(first.dtype) > ~0U) {
    throw InputError(
        fmt::format("one launch on WebGPU cannot reach across {} MiB of a buffer; "
                    "launch on nearer or smaller slices",
                    (window.end - window.begin) >> 20));
  }
  for (const std::size_t k : parameters) {
    windows_[k] = window;
  }
  if (pages > 1 || parameters.size() > 1) {
    placement_.regions.push_back({parameters, static_cast<u32>(pages)});
  }
}

}  // namespace variate::runtime::webgpu
