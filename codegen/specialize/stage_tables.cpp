#include "variate/codegen/specialize/stage_tables.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using Tables = std::set<u64>;

/// One that is smaller lies in a line or two of the cache.
constexpr u64 least_bytes = 512;
/// Each invocation copies no more than this, which even a short loop repays.
constexpr u64 most_bytes_each = 32;
/// What every GPU has.
constexpr u64 shared_budget = 16 << 10;

u64 bytes_of(const ir::Table& table) {
  return table.bits.size() * size_of(table.row.scalar);
}

/// `of_functions` holds the tables that each function reads.
void collect(const ir::Function& function, const ir::Region& region, bool counts,
             const std::vector<Tables>& of_functions, Tables& found) {
  for (const ir::ValueId id : region) {
    const ir::Instruction& each = function[id];
    if (counts && each.op == Op::lookup) {
      found.insert(each.immediate);
    } else if (counts && each.op == Op::call) {
      found.insert(of_functions[each.immediate].begin(), of_functions[each.immediate].end());
    }
    for (const ir::Region& nested : each.regions) {
      collect(function, nested, counts || each.op == Op::loop, of_functions, found);
    }
  }
}

AnyArray copy_to_shared(const ir::Table& table) {
  const int width = table.row.width;
  const AnyArray copy = AnyArray::shared(table.name, table.row.scalar, table.bits.size());
  for_<u32>(local_index(), table.rows(), workgroup_size(), [&](Value<u32> row) {
    copy.store(row * width,
               ir::lookup(table.name, table.row, table.bits, row.any(), {}, table.likely));
  });
  return copy;
}

}  // namespace

ir::Program stage_tables(const ir::Program& program) {
  std::vector<Tables> of_functions(program.functions.size());
  for (std::size_t k = 0; k < of_functions.size(); ++k) {
    collect(program.functions[k], program.functions[k].body, true, of_functions, of_functions[k]);
  }
  Tables in_loops;
  collect(program.kernel, program.kernel.body, false, of_functions, in_loops);

  u64 taken = 0;
  for (const ir::SharedArray& array : program.shared) {
    taken += u64{array.size} * std::max(size_of(array.dtype), 4);
  }
  // Emulated subgroups may yet need two words for each invocation.
  taken += u64{8} * program.workgroup_size;
  Tables staged;
  for (const u64 number : in_loops) {
    const ir::Table& table = program.tables[number];
    const u64 bytes = bytes_of(table);
    if (size_of(table.row.scalar) >= 4 && bytes >= least_bytes &&
        bytes <= most_bytes_each * program.workgroup_size && taken + bytes <= shared_budget) {
      staged.insert(number);
      taken += bytes;
    }
  }
  if (staged.empty()) {
    return program;
  }

  // A function cannot read shared memory.
  std::vector<bool> readers(of_functions.size());
  for (std::size_t k = 0; k < readers.size(); ++k) {
    readers[k] =
        std::ranges::any_of(staged, [&](u64 table) { return of_functions[k].contains(table); });
  }
  const ir::Program flat = ir::inline_some_functions(program, readers);
  std::map<u64, AnyArray> copies;
  const auto rule = [&](ir::ValueId id,
                        std::span<const AnyValue> values) -> std::optional<AnyValue> {
    if (id == 0) {
      for (const u64 number : staged) {
        const auto now = std::ranges::find(flat.tables, program.tables[number]);
        copies.emplace(now - flat.tables.begin(), copy_to_shared(program.tables[number]));
      }
      barrier();
    }
    const ir::Instruction& old = flat.kernel[id];
    if (old.op != Op::lookup || !copies.contains(old.immediate)) {
      return std::nullopt;
    }
    const AnyValue row = min(values[old.operands[0]], flat.tables[old.immediate].rows() - 1);
    return copies.at(old.immediate).load(row * old.type.width, old.type.width);
  };
  return ir::rewrite_kernel(flat, rule);
}

}  // namespace variate::codegen
