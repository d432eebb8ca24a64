#include "variate/runtime/backends/vulkan/word_kernel.hpp"

#include <algorithm>

#include "variate/codegen/legalize/legalize.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime::vulkan {
namespace {

using codegen::WordSource;

constexpr u64 word_bytes = 4;
constexpr u64 max_buffer_bytes = (word_bytes << 32) - word_bytes;

/// A buffer's one page starts at the word that holds its first element.
Argument part_of(Argument whole, const WordSource& source) {
  const auto word = [&](u64 bits) { return static_cast<u32>(bits >> (32 * source.number)); };
  const u64 lead = address_of(whole) % word_bytes;
  switch (source.part) {
    case WordSource::Part::value: return {.bits = word(whole.bits)};
    case WordSource::Part::size: return {.bits = word(whole.size)};
    case WordSource::Part::offset: return {.bits = lead / size_of(whole.dtype)};
    case WordSource::Part::page: break;
  }
  if (whole.size * size_of(whole.dtype) >= max_buffer_bytes) {
    throw InputError(whole.owner->info().name +
                     " emulates narrow types only in buffers under 16 GiB; launch on slices");
  }
  whole.offset -= lead;
  return whole;
}

class WordExecutable final : public Executable {
 public:
  WordExecutable(std::unique_ptr<Executable> inner, std::vector<WordSource> sources)
      : inner_(std::move(inner)), sources_(std::move(sources)) {}

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    // The vector is reused, so that a warm launch allocates nothing.
    auto& parts = per_thread<WordSource, std::vector<Argument>>();
    parts.clear();
    for (const WordSource& source : sources_) {
      parts.push_back(part_of(arguments[source.parameter], source));
    }
    inner_->launch(workgroups, parts);
  }

 private:
  std::unique_ptr<Executable> inner_;
  std::vector<WordSource> sources_;
};

}  // namespace

bool computes_with_narrow_types(const ir::Program& program) {
  const auto computes = [](const ir::Function& function) {
    return std::ranges::any_of(function.instructions, [&](const ir::Instruction& instruction) {
      const ir::OpKind kind = ir::info(instruction.op).kind;
      if (kind != ir::OpKind::arithmetic && kind != ir::OpKind::comparison) {
        return false;
      }
      const DType dtype = function[instruction.operands[0]].type.scalar;
      return is_integer(dtype) && bits_of(dtype) < 32;
    });
  };
  return computes(program.kernel) || std::ranges::any_of(program.functions, computes);
}

std::unique_ptr<Executable> load_in_words(const ir::Program& program, const Load& load) {
  const codegen::LegalProgram words = codegen::legalize(program, {.has_f16_conversion = false,
                                                                  .has_bf16_conversion = false,
                                                                  .has_typed_memory = false,
                                                                  .has_narrow_values = false,
                                                                  .has_subgroups = false,
                                                                  .has_float_atomics = false,
                                                                  .has_shared_lines = false});
  return std::make_unique<WordExecutable>(load(words.program), words.sources);
}

}  // namespace variate::runtime::vulkan
