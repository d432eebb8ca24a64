#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "variate/codegen/legalize/emulation/word_array.hpp"
#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/barriers.hpp"
#include "variate/ir/front/table.hpp"
#include "variate/ir/front/values.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using ir::words_in;
using Part = WordSource::Part;

AnyValue look_up(const ir::Table& table, AnyValue index) {
  const DType dtype = table.row.scalar;
  const int words_each = words_in(dtype);
  std::vector<u64> bits;
  for (const u64 value : table.bits) {
    for (int part = 0; part < words_each; ++part) {
      bits.push_back(static_cast<u32>(value >> (32 * part)));
    }
  }
  const Type type{word_type(dtype), table.row.width * words_each};
  const AnyValue row = ir::lookup(table.name, type, bits, index, {});
  std::vector<AnyValue> elements(table.row.width);
  for (int k = 0; k < table.row.width; ++k) {
    const std::array words = {ir::extract(row, k * words_each, {}),
                              ir::extract(row, (k + 1) * words_each - 1, {})};
    elements[k] = from_words(dtype, words);
  }
  return ir::make_line(elements, {});
}

AnyValue access_buffer(const ir::Instruction& old, const WordArray& array,
                       std::span<const AnyValue> x) {
  const Value<u64> index(x[0]);
  if (old.op == Op::store) {
    array.store(index, x[1]);
    return {};
  }
  return old.op == Op::load ? array.load(index, old.type.width)
                            : array.update(old.atomic, index, x.subspan(1));
}

AnyValue access_shared(const ir::Instruction& old, DType dtype, std::span<const AnyValue> x) {
  ir::Builder& builder = ir::Builder::current(old.where);
  ir::Instruction access = old;
  access.name.clear();
  const Value<u32> first = Value<u32>(x[0]) * words_in(dtype);
  if (old.op == Op::store_shared) {
    int part = 0;
    for (const AnyValue word : to_words(x[1])) {
      builder.add(access, std::array{(first + part++).any(), word});
    }
    return {};
  }
  access.type = {word_type(dtype)};
  if (old.op == Op::atomic_shared) {
    update_halves(old.atomic, x[1], [&](int half, AnyValue word) {
      return builder.add(access, std::array{(first + half).any(), word});
    });
    return ir::constant(dtype, 0, {});
  }
  std::vector<AnyValue> words(words_in(dtype));
  for (std::size_t part = 0; part < words.size(); ++part) {
    words[part] = builder.add(access, std::array{(first + part).any()});
  }
  return from_words(dtype, words);
}

bool is_wide_atomic(const ir::Instruction& instruction) {
  return ir::info(instruction.op).kind == ir::OpKind::atomic &&
         size_of(instruction.type.scalar) == 8;
}

/// Two atomics on the halves leave the right total, but what they return may be torn.
void check_wide_atomics(const ir::Function& kernel) {
  const auto refuse = [](const ir::Instruction& atomic) {
    throw KernelError(
        atomic.where,
        "WebGPU has no 64-bit atomics, and emulates only an add, and, or and xor whose "
        "result is unused; use 32 bits, or another device");
  };
  for (const ir::Instruction& each : kernel.instructions) {
    const std::array splits = {Atomic::add, Atomic::bit_and, Atomic::bit_or, Atomic::bit_xor};
    if (is_wide_atomic(each) && std::ranges::count(splits, each.atomic) == 0) {
      refuse(each);
    }
    for (const ir::ValueId operand : each.operands) {
      if (is_wide_atomic(kernel[operand])) {
        refuse(kernel[operand]);
      }
    }
  }
}

/// Memory is bound for writing if any buffer in it is written, and what is loaded from such a
/// binding counts as non-uniform within a workgroup.
void check_barriers_with_sharing(ir::Program program, const Placement::Region& region) {
  for (const std::size_t k : region.parameters) {
    program.parameters[k].access = Access::read_write;
    try {
      ir::check_barriers(program);
    } catch (const KernelError&) {
      throw InputError(fmt::format(
          "a barrier of the kernel {} depends on {}, which lies in the same buffer as an output; "
          "WebGPU does not allow that, so give it a buffer of its own",
          in_quotes(program.name()), in_quotes(program.parameters[k].name)));
    }
  }
}

class WordAddresser {
 public:
  WordAddresser(const ir::Program& program, const Placement& placement, bool keeps_wide_arrays)
      : old_(program), placement_(placement), keeps_wide_arrays_(keeps_wide_arrays) {}

  LegalProgram run() {
    ir::Program header = old_;
    header.parameters.clear();
    header.grid_parameter.reset();
    for (ir::SharedArray& array : header.shared) {
      if (!is_kept(array.dtype)) {
        array = {array.name, word_type(array.dtype), array.size * words_in(array.dtype)};
      }
    }
    const auto rule = [&](const ir::Instruction& instruction, std::span<const AnyValue> operands) {
      return replace(instruction, operands);
    };
    ir::Program program = ir::rewrite(old_, header, rule);
    return {std::move(program), std::move(sources_)};
  }

 private:
  bool is_kept(DType dtype) const { return keeps_wide_arrays_ && size_of(dtype) == 8; }

  std::optional<AnyValue> replace(const ir::Instruction& old, std::span<const AnyValue> x) {
    const u64 number = old.immediate;
    if (old.op == Op::argument) {
      return declare(number, Part::value, old.type.scalar, "");
    }
    if (old.op == Op::buffer_size) {
      return declare(number, Part::size, DType::u64, "_size");
    }
    if (ir::uses_shared_array(old.op) && !is_kept(old_.shared[number].dtype) &&
        (old.op != Op::atomic_shared || is_wide_atomic(old))) {
      return access_shared(old, old_.shared[number].dtype, x);
    }
    if (ir::uses_buffer(old.op)) {
      return is_kept(old_.parameters[number].dtype) ? access_kept_buffer(old, x)
                                                    : access_buffer(old, array(number), x);
    }
    return old.op == Op::lookup ? std::optional(look_up(old_.tables[number], x[0])) : std::nullopt;
  }

  AnyValue access_kept_buffer(ir::Instruction access, std::span<const AnyValue> x) {
    const std::size_t parameter = access.immediate;
    if (kept_.try_emplace(parameter, sources_.size()).second) {
      const ir::Parameter& old = old_.parameters[parameter];
      sources_.push_back({parameter, Part::page, 0});
      AnyArray::buffer(old.name, old.dtype, old.access);
    }
    access.immediate = kept_.at(parameter);
    return ir::Builder::current(access.where).add(access, x);
  }

  /// A scalar, from a new parameter for each of its words.
  AnyValue declare(std::size_t parameter, Part part, DType dtype, const std::string& suffix) {
    const std::string name = old_.parameters[parameter].name + suffix;
    std::vector<std::string> names = {name};
    if (words_in(dtype) == 2) {
      names = {name, name + "_high"};
    }
    std::vector<AnyValue> words;
    for (const std::string& each : names) {
      sources_.push_back({parameter, part, static_cast<u32>(words.size())});
      words.push_back(ir::declare_argument(each, word_type(dtype)));
    }
    return from_words(dtype, words);
  }

  const WordArray& array(std::size_t parameter) {
    if (!arrays_.contains(parameter)) {
      declare_region(region_of(parameter));
    }
    return arrays_.at(parameter);
  }

  Placement::Region region_of(std::size_t parameter) const {
    for (const Placement::Region& region : placement_.regions) {
      if (std::ranges::count(region.parameters, parameter) > 0) {
        return region;
      }
    }
    return {.parameters = {parameter}};
  }

  void declare_region(const Placement::Region& region) {
    const ir::Parameter& first = old_.parameters[region.parameters[0]];
    const bool is_read_only = std::ranges::all_of(region.parameters, [&](std::size_t parameter) {
      return old_.parameters[parameter].access == Access::read;
    });
    std::vector<AnyArray> pages;
    for (u32 page = 0; page < region.pages; ++page) {
      sources_.push_back({region.parameters[0], Part::page, page});
      pages.push_back(AnyArray::buffer(first.name, word_type(first.dtype),
                                       is_read_only ? Access::read : Access::read_write));
    }
    for (const std::size_t parameter : region.parameters) {
      const Value<u32> offset(declare(parameter, Part::offset, DType::u32, "_offset"));
      arrays_.try_emplace(parameter, first.dtype, pages, placement_.page_bytes / 4, offset);
    }
  }

  const ir::Program& old_;
  const Placement& placement_;
  bool keeps_wide_arrays_;
  std::vector<WordSource> sources_;
  std::map<std::size_t, WordArray> arrays_;
  /// The new number of each buffer that keeps its dtype.
  std::map<std::size_t, std::size_t> kept_;
};

}  // namespace

LegalProgram address_by_words(const ir::Program& program, const Placement& placement,
                              bool keeps_wide_arrays) {
  if (!keeps_wide_arrays) {
    check_wide_atomics(program.kernel);
  }
  for (const Placement::Region& region : placement.regions) {
    if (region.parameters.size() > 1) {
      check_barriers_with_sharing(program, region);
    }
  }
  return WordAddresser(program, placement, keeps_wide_arrays).run();
}

}  // namespace variate::codegen
