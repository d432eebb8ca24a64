#include "variate/ir/passes/unroll_phases.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "variate/ir/build/fold.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/limits.hpp"

namespace variate::ir {
namespace {

constexpr int most_copies = 4;
/// In a longer body the work on a phase is negligible, and copies would slow the compiler.
constexpr u64 longest_unrolled_body = 1000;

bool is_phase(const Instruction& instruction) {
  return instruction.op == Op::local && instruction.immediate == phase_local;
}

/// The phases whose values are known, by their new ids.
using Known = std::map<ValueId, u64>;
/// Empty in unreachable code.
using State = std::optional<Known>;

/// What is known where two paths join.
State join(State a, const State& b) {
  if (!a || !b) {
    return a ? a : b;
  }
  std::erase_if(*a, [&](const auto& entry) {
    return !b->contains(entry.first) || b->at(entry.first) != entry.second;
  });
  return a;
}

/// Copies a function. The copy has stray instructions and constants, and is only fit to rewrite.
class Unroller {
 public:
  Unroller(const Program& program, const Function& old)
      : program_(program), old_(old), ids_(old.instructions.size()) {}

  Function run() {
    copy_ = {.name = old_.name, .inputs = old_.inputs, .native = old_.native};
    State state = Known();
    State no_loop;
    copy_region(old_.body, copy_.body, state, no_loop);
    if (old_.result) {
      copy_.result = ids_[*old_.result];
    }
    return std::move(copy_);
  }

 private:
  /// `exits` gathers what is known at the breaks.
  void copy_region(const Region& region, Region& into, State& state, State& exits) {
    const std::size_t first_own = copy_.instructions.size();
    for (auto id = region.begin(); state && id != region.end(); ++id) {
      ids_[*id] = copy_instruction(old_[*id], into, state, exits);
    }
    if (state) {
      state->erase(state->lower_bound(first_own), state->end());
    }
  }

  ValueId copy_instruction(const Instruction& old, Region& into, State& state, State& exits) {
    Instruction copy = old;
    for (ValueId& operand : copy.operands) {
      operand = ids_[operand];
    }
    if (old.op == Op::if_) {
      State otherwise = state;
      copy.regions = {{}, {}};
      copy_region(old.regions[0], copy.regions[0], state, exits);
      copy_region(old.regions[1], copy.regions[1], otherwise, exits);
      state = join(state, otherwise);
    } else if (old.op == Op::loop) {
      copy.regions = {copy_loop(old.regions[0], state)};
    } else if (old.op == Op::break_) {
      exits = join(exits, std::exchange(state, std::nullopt));
    } else if (old.op == Op::read && state->contains(copy.operands[0])) {
      copy = {.type = old.type, .immediate = state->at(copy.operands[0]), .where = old.where};
    } else if (old.op == Op::write && is_phase(old_[old.operands[0]])) {
      learn(*state, copy.operands[0], copy.operands[1]);
    } else if (is_phase(old)) {
      copy.immediate = 0;
      learn(*state, copy_.instructions.size(), copy.operands[0]);
    } else if (const auto equal = is_pure(old.op) ? fold(copy_, copy) : std::nullopt) {
      return *equal;
    }
    into.push_back(copy_.instructions.size());
    copy_.instructions.push_back(std::move(copy));
    return into.back();
  }

  void learn(Known& known, ValueId phase, ValueId value) const {
    if (copy_[value].op == Op::constant) {
      known[phase] = copy_[value].immediate;
    } else {
      known.erase(phase);
    }
  }

  Region copy_loop(const Region& body, State& state) {
    const bool is_short = count_operations(program_, old_, body) <= longest_unrolled_body;
    while (true) {
      Region unrolled;
      State end = state;
      State exits;
      State common = state;
      for (int copies = 1; copies <= (is_short ? most_copies : 1); ++copies) {
        copy_region(body, unrolled, end, exits);
        if (join(state, end) == state) {
          // A loop with no break keeps what is known, so that all after it is still copied.
          state = exits ? exits : state;
          return unrolled;
        }
        common = join(common, end);
      }
      state = common;
    }
  }

  const Program& program_;
  const Function& old_;
  Function copy_;
  /// The id of the latest copy of each instruction.
  std::vector<ValueId> ids_;
};

}  // namespace

Program unroll_phases(Program program) {
  if (!program.contains(is_phase)) {
    return program;
  }
  Program copy = program;
  copy.kernel = Unroller(program, program.kernel).run();
  for (std::size_t k = 0; k < program.functions.size(); ++k) {
    copy.functions[k] = Unroller(program, program.functions[k]).run();
  }
  return rewrite(copy, nullptr);
}

}  // namespace variate::ir
