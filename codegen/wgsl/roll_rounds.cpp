#include "variate/codegen/wgsl/roll_rounds.hpp"

#include <algorithm>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/passes/observer.hpp"

namespace variate::codegen::wgsl {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

constexpr u64 fewest_rounds = 4;
constexpr Type word{DType::u32};

/// The round number of a call, which is its last argument if that is a constant u32.
std::optional<u64> round_of(const ir::Function& function, const Instruction& call) {
  if (call.op != Op::call || call.operands.size() < 2) {
    return std::nullopt;
  }
  const ValueId last = call.operands.back();
  return function[last].type == word ? function.constant_bits(last) : std::nullopt;
}

bool follows(const ir::Function& function, const Instruction& call, const Instruction& before) {
  return round_of(function, before) &&
         *round_of(function, before) + 1 == round_of(function, call) &&
         before.immediate == call.immediate &&
         std::equal(call.operands.begin() + 1, call.operands.end() - 1,
                    before.operands.begin() + 1);
}

/// The first call of the chain that `last` ends.
const Instruction& start_of_chain(const ir::Function& function, const Instruction& last) {
  const Instruction* call = &last;
  while (follows(function, *call, function[call->operands[0]])) {
    call = &function[call->operands[0]];
  }
  return *call;
}

/// Puts a loop that computes the function's result at its end. The chain is then dead code.
void roll_result(ir::Function& function) {
  Instruction call = function[*function.result];
  const std::optional<u64> last_round = round_of(function, call);
  if (!last_round) {
    return;
  }
  const Instruction first = start_of_chain(function, call);
  if (*last_round + 1 - *round_of(function, first) < fewest_rounds || *last_round == ~0U ||
      function[first.operands[0]].type != call.type) {
    return;
  }
  const auto add = [&](ir::Region& region, Instruction instruction) {
    instruction.where = call.where;
    function.instructions.push_back(std::move(instruction));
    return region.emplace_back(function.instructions.size() - 1);
  };
  ir::Region& body = function.body;
  const ValueId one = add(body, {.op = Op::constant, .type = word, .immediate = 1});
  const ValueId end = add(body, {.op = Op::constant, .type = word, .immediate = *last_round + 1});
  const ValueId state = add(body, {Op::local, call.type, {first.operands[0]}});
  const ValueId counter =
      add(body, {.op = Op::local, .type = word, .operands = {first.operands.back()}, .name = "i"});

  ir::Region iteration;
  ir::Region leave;
  const ValueId round = add(iteration, {Op::read, word, {counter}});
  const ValueId is_done = add(iteration, {Op::ge, {DType::boolean}, {round, end}});
  add(leave, {Op::break_});
  add(iteration, {.op = Op::if_, .operands = {is_done}, .regions = {leave, {}}});
  call.operands.front() = add(iteration, {Op::read, call.type, {state}});
  call.operands.back() = round;
  call.name.clear();
  add(iteration, {.op = Op::write, .operands = {state, add(iteration, call)}});
  add(iteration,
      {.op = Op::write, .operands = {counter, add(iteration, {Op::add, word, {round, one}})}});
  add(body, {.op = Op::loop, .regions = {iteration}});
  function.result = add(body, {Op::read, call.type, {state}});
}

}  // namespace

ir::Program roll_rounds(const ir::Program& program) {
  ir::Program rolled = program;
  std::ranges::for_each(rolled.functions, roll_result);
  return ir::after_pass("roll_rounds", ir::rewrite(rolled, nullptr));
}

}  // namespace variate::codegen::wgsl
