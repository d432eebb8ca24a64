#include "variate/codegen/specialize/specialize.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "variate/codegen/legalize/narrow_indices.hpp"
#include "variate/codegen/specialize/stage_tables.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/passes/observer.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;
using Kind = Guess::Kind;

constexpr u64 widest_access = 16;

/// What the index of an access must be a multiple of to spare it a test: 1 if it needs none.
u64 multiple_needed(const ir::Function& kernel, const Instruction& access) {
  if ((access.op != Op::load && access.op != Op::store) || access.is_aligned) {
    return 1;
  }
  const Type line = access.op == Op::load ? access.type : kernel[access.operands[1]].type;
  return ir::line_alignment(line) / size_of(line.scalar);
}

bool is_multiple(const ir::KnownBits& known, u64 power_of_two) {
  return known.zeros >= std::countr_zero(power_of_two);
}

/// Guesses that the arguments from which an index is summed are multiples too.
void guess_multiples(const ir::Function& kernel, const std::vector<ir::KnownBits>& known,
                     ValueId index, u64 multiple, std::set<Guess>& guesses) {
  std::set<ValueId> seen;
  for (std::vector<ValueId> waiting = {index}; !waiting.empty();) {
    const ValueId id = waiting.back();
    waiting.pop_back();
    const Instruction& value = kernel[id];
    const Op op = value.op;
    if (!is_integer(value.type.scalar) || is_multiple(known[id], multiple) ||
        !seen.insert(id).second) {
      continue;
    }
    if (op == Op::argument || op == Op::buffer_size) {
      guesses.insert({Kind::multiple, value.immediate, multiple});
    } else if (op == Op::add || op == Op::sub || op == Op::mul || op == Op::min ||
               op == Op::convert || op == Op::select || op == Op::read || op == Op::local) {
      waiting.insert(waiting.end(), value.operands.begin(), value.operands.end());
    }
  }
}

ir::KnownLeaves leaves_under(const ir::Program& program, const Facts& facts) {
  return [&program, &facts](const Instruction& leaf) {
    ir::KnownBits known;
    if (leaf.op == Op::local_index) {
      known.at_most = program.workgroup_size - 1;
    } else if (leaf.op == Op::workgroup_index) {
      known.at_most = facts.is_small ? (small_limit - 1) / program.workgroup_size : known.at_most;
    } else if (facts.is_small && (leaf.op == Op::buffer_size ||
                                  program.parameters[leaf.immediate].role == ir::Role::extent)) {
      known.at_most = small_limit - 1;
    }
    for (const Guess& guess : facts.guesses) {
      const bool is_given = leaf.op == Op::argument || leaf.op == Op::buffer_size;
      if (is_given && guess.kind == Kind::multiple && guess.parameter == leaf.immediate) {
        known.zeros = std::max(known.zeros, std::countr_zero(guess.number));
      }
    }
    return known;
  };
}

ir::Program apply_guesses(ir::Program program, const Facts& facts) {
  const auto holds = [&](const Guess& guess) {
    return std::ranges::count(facts.guesses, guess) > 0;
  };
  const std::vector<ir::KnownBits> known =
      ir::known_bits(program.kernel, leaves_under(program, facts));
  for (Instruction& each : program.kernel.instructions) {
    if (const u64 multiple = multiple_needed(program.kernel, each); multiple > 1) {
      each.is_aligned = holds({Kind::aligned, each.immediate, widest_access}) &&
                        is_multiple(known[each.operands[0]], multiple);
    } else if (each.op == Op::argument && holds({Kind::unit, each.immediate})) {
      each.op = Op::constant;
      each.immediate = 1;
    }
  }
  return ir::rewrite(program, nullptr);
}

}  // namespace

std::vector<Guess> guesses_for(const ir::Program& program, bool is_gpu) {
  const ir::Function& kernel = program.kernel;
  const std::vector<ir::KnownBits> known = ir::known_bits(kernel);
  std::set<Guess> guesses;
  for (const Instruction& each : kernel.instructions) {
    if (const u64 multiple = multiple_needed(kernel, each); is_gpu && multiple > 1) {
      guesses.insert({Kind::aligned, each.immediate, widest_access});
      guess_multiples(kernel, known, each.operands[0], multiple, guesses);
    } else if (each.op == Op::argument) {
      const ir::Role role = program.parameters[each.immediate].role;
      if (role == ir::Role::stride || role == ir::Role::last_stride) {
        guesses.insert({Kind::unit, each.immediate});
      }
    }
  }
  return {guesses.begin(), guesses.end()};
}

SpecializedProgram specialize(const ir::Program& program, const Facts& facts) {
  SpecializedProgram result{ir::after_pass("apply_guesses", apply_guesses(program, facts))};
  const auto run = [&](std::string_view name, ir::Program next) {
    result.program = ir::after_pass(name, std::move(next));
  };
  // A CPU keeps the indices of contiguous lanes in scalars, where 64 bits cost nothing.
  if (facts.is_gpu) {
    run("narrow_indices",
        narrow_indices(result.program, {leaves_under(program, facts), facts.is_small}));
    run("stage_tables", stage_tables(result.program));
  }
  run("divide_by_multiplying", divide_by_multiplying(result.program, result.divisors));
  return result;
}

}  // namespace variate::codegen
