#include "variate/runtime/compile/toolchain/toolchain.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/support/elf.hpp"

namespace variate::runtime {

Listing Toolchain::listing(const TargetRequest& request) const {
  return ir::read_tags(emit(request, ir::Tags::on));
}

std::optional<KernelStats> Toolchain::stats(const TargetRequest& /*request*/) const {
  return std::nullopt;
}

MachineCode Toolchain::compile(const ir::Program& /*program*/,
                               std::string_view /*architecture*/) const {
  throw InternalError("this toolchain makes no machine code");
}

u64 sum_before(std::string_view text, std::string_view label) {
  u64 sum = 0;
  for (auto at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
    u64 number = 0;
    std::from_chars(&text[text.find_last_not_of("0123456789", at - 1) + 1], &text[at], number);
    sum += number;
  }
  return sum;
}

u64 code_bytes(std::string_view binary) {
  // The kernel's symbol is the largest, as it spans the routines that a GPU's compiler appends.
  u64 bytes = 0;
  for (const Elf::Symbol& function : Elf(binary).functions()) {
    bytes = std::max<u64>(bytes, function.entry.st_size);
  }
  return bytes;
}

void check_slot_count(std::string_view kernel, std::size_t slots, std::string_view api,
                      std::size_t limit) {
  if (slots > limit) {
    throw InputError(fmt::format(
        "the kernel {} takes {} scalars, buffers and sizes, and {} allows {}; pass the scalars "
        "in a buffer",
        in_quotes(kernel), slots, api, limit));
  }
}

}  // namespace variate::runtime
