#include "variate/runtime/compile/pass_dump.hpp"

#include <fmt/core.h>

#include "variate/codegen/c_like/names.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/compile/cache/tiered_cache.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::runtime {

PassDump::PassDump(const ir::Program& program, std::string_view goal) {
  if (!shared_cache().is_dumping()) {
    return;
  }
  const std::string traced = ir::print(program);
  stem_ = fmt::format("{}-{:.8}.{}", codegen::to_identifier(program.name()), hash_of(traced).hex(),
                      codegen::to_identifier(goal));
  write("traced", traced);
  observer_.emplace(
      [this](std::string_view pass, const ir::Program& result) { write(pass, ir::print(result)); });
}

void PassDump::write(std::string_view pass, const std::string& text) {
  shared_cache().dump_file(fmt::format("{}.{:02}-{}.ir", stem_, count_++, pass), text);
}

}  // namespace variate::runtime
