// The part of the Builder that traces branches, loops and the jumps out of them.

#include <algorithm>
#include <atomic>
#include <ranges>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/record.hpp"

namespace variate::ir {
namespace {

/// It lies beyond the limit of ir/core/limits.hpp, to leave room for dead code.
constexpr std::size_t max_depth = 64;

std::atomic<u64> last_region = 0;

}  // namespace

u64 Builder::regions_begun() {
  return last_region.load(std::memory_order_relaxed);
}

void Builder::check_nesting(std::size_t depth, SourceLine where) {
  if (depth >= max_depth) {
    throw KernelError(where, fmt::format("nested more than {} deep; flatten it, and write "
                                         "recursion as a loop",
                                         max_depth));
  }
}

void Builder::add_if(AnyValue condition, const Body& then, const Body& otherwise,
                     SourceLine where) {
  Instruction branch{.op = Op::if_, .operands = {resolve(condition, where)}, .where = where};
  check(branch);
  ++steps_;
  if (const std::optional<u64> known = constant_bits(condition, where)) {
    (*known != 0 ? then : otherwise)();
    return;
  }
  Scope first = trace_region(then, false, where);
  Scope second = trace_region(otherwise, false, where);
  branch.regions = {std::move(first.region), std::move(second.region)};
  place(std::move(branch));

  // A jump out of a loop is a break. Any other leaves the innermost block, and needs a guard.
  const Frame& frame = frames_.back();
  const std::size_t block = frame.blocks.size() - 1;
  const bool first_exits = first.exits.contains(block);
  const bool second_exits = second.exits.contains(block);
  if ((!first_exits && !second_exits) || has_loop_inside(frame.blocks[block].scope)) {
    return;
  }
  // The usual `if (c) return` needs no flag.
  if (second.always_exits && !first_exits) {
    open_guard(condition, where);
    return;
  }
  const bool is_plain = first.always_exits && !second_exits;
  const AnyValue has_left = is_plain ? condition : read_local(*frame.blocks[block].was_left, where);
  open_guard(apply(Op::bit_not, {has_left}, where), where);
}

void Builder::add_loop(const Body& body, SourceLine where) {
  ++steps_;
  Scope inside = trace_region(body, true, where);
  place({.op = Op::loop, .regions = {std::move(inside.region)}, .where = where});
  for (const std::size_t number : inside.exits) {
    const OpenBlock block = frames_.back().blocks[number];
    const AnyValue was_left = read_local(*block.was_left, where);
    if (has_loop_inside(block.scope)) {
      add_if(was_left, [&] { add({.op = Op::break_, .where = where}); }, [] {}, where);
    } else {
      open_guard(apply(Op::bit_not, {was_left}, where), where);
    }
  }
}

void Builder::add_block(Block kind, const Body& body) {
  const std::size_t frame = frames_.size() - 1;
  const std::size_t scope = frames_[frame].scopes.size() - 1;
  frames_[frame].blocks.push_back({kind, scope});
  try {
    body();
  } catch (...) {
    frames_[frame].blocks.pop_back();
    throw;
  }
  check_not_abandoned();
  close_guards(scope);
  frames_[frame].blocks.pop_back();
  Scope& outer = frames_[frame].scopes.back();
  if (outer.exits.erase(frames_[frame].blocks.size()) > 0) {
    outer.always_exits = false;
  }
}

void Builder::leave_block(Block kind, SourceLine where) {
  check_not_abandoned();
  Frame& frame = frames_.back();
  const auto stops = [&](const OpenBlock& each) {
    return each.kind == kind || each.kind != Block::iteration;
  };
  const auto block = std::ranges::find_if(frame.blocks | std::views::reverse, stops);
  if (block == frame.blocks.rend() || block->kind != kind) {
    throw KernelError(where, kind == Block::iteration
                                 ? "continue_ is outside any loop; put it in one, or use if_"
                                 : "return_ leaves a kernel, and this code must yield a value; "
                                   "choose that with select, or with if_ and a Var");
  }
  if (!block->was_left) {
    block->was_left = declare_flag(block->scope, "is_done", where);
  }
  write_local(*block->was_left, constant(DType::boolean, 1, where), where);
  frame.scopes.back().exits.insert(frame.blocks.rend() - block - 1);
  if (has_loop_inside(block->scope)) {
    add({.op = Op::break_, .where = where});
  } else {
    frame.scopes.back().always_exits = true;
    open_guard(constant(DType::boolean, 0, where), where);
  }
}

Builder::Scope Builder::trace_region(const Body& body, bool is_loop, SourceLine where) {
  const std::size_t depth = frames_.back().scopes.size();
  check_nesting(depth, where);
  frames_.back().scopes.push_back({.is_loop = is_loop, .number = ++last_region, .where = where});
  trace_inside(body, where);
  close_guards(depth);
  return close_scope();
}

Builder::Scope Builder::close_scope() {
  Frame& frame = frames_.back();
  Scope scope = std::move(frame.scopes.back());
  frame.scopes.pop_back();
  frame.scopes.back().exits.insert(scope.exits.begin(), scope.exits.end());
  for (const ValueId id : scope.region) {
    frame.visible[id] = false;
  }
  return scope;
}

/// Declares a bool local that starts as false, in a scope around the current one.
AnyValue Builder::declare_flag(std::size_t scope, std::string_view name, SourceLine where) {
  return declare_local_in(scope, constant(DType::boolean, 0, where), name, where);
}

AnyValue Builder::declare_local_in(std::size_t scope, AnyValue initial, std::string_view name,
                                   SourceLine where) {
  const AnyValue local = declare_local(initial, name, where);
  std::vector<Scope>& scopes = frames_.back().scopes;
  scopes.back().region.pop_back();
  scopes.at(scope).region.push_back(local.id_);
  return local;
}

void Builder::attempt(const std::function<bool()>& body) {
  const std::size_t depth = frames_.back().scopes.size();
  const Scope before = frames_.back().scopes.back();
  const std::vector<OpenBlock> blocks = frames_.back().blocks;
  const std::size_t first = function().instructions.size();
  if (body()) {
    return;
  }
  Frame& frame = frames_.back();
  while (frame.scopes.size() > depth) {
    close_scope();
  }
  // Leaves and locals stay, since later code may share them. Unused, they are dead code.
  Scope& scope = frame.scopes.back();
  std::erase_if(scope.region, [&](ValueId id) {
    const Instruction& instruction = frame.function[id];
    const bool is_kept =
        is_leaf(instruction.op) ||
        (instruction.op == Op::local && is_leaf(frame.function[instruction.operands[0]].op));
    if (id < first || is_kept) {
      return false;
    }
    frame.visible[id] = false;
    return true;
  });
  scope.exits = before.exits;
  scope.always_exits = before.always_exits;
  frame.blocks = blocks;
}

bool Builder::has_loop_inside(std::size_t scope) const {
  return std::ranges::any_of(std::span(frames_.back().scopes).subspan(scope + 1), &Scope::is_loop);
}

bool Builder::can_break() const {
  const std::vector<OpenBlock>& blocks = frames_.back().blocks;
  const auto is_sealed = [](const OpenBlock& block) { return block.kind == Block::sealed; };
  const auto sealed = std::ranges::find_if(blocks | std::views::reverse, is_sealed);
  return has_loop_inside(sealed == blocks.rend() ? 0 : sealed->scope);
}

/// To the author this is still the same region, so it keeps that region's number.
void Builder::open_guard(AnyValue condition, SourceLine where) {
  std::vector<Scope>& scopes = frames_.back().scopes;
  check_nesting(scopes.size(), where);
  // With no branch left to read the flag, later jumps get a new one. Otherwise a divergent jump
  // would make this guard look divergent too, and a barrier between the two would be refused.
  OpenBlock& block = frames_.back().blocks.back();
  const auto is_guard = [](const Scope& scope) { return scope.guard.has_value(); };
  if (std::ranges::all_of(std::span(scopes).subspan(block.scope + 1), is_guard)) {
    block.was_left.reset();
  }
  scopes.push_back({.number = scopes.back().number,
                    .where = scopes.back().where,
                    .guard = resolve(condition, where)});
}

void Builder::close_guards(std::size_t scope) {
  Frame& frame = frames_.back();
  while (frame.scopes.size() > scope + 1 && frame.scopes.back().guard) {
    Scope rest = close_scope();
    frame.scopes.back().always_exits |= rest.always_exits;
    if (frame.function.constant_bits(*rest.guard) != 0U) {
      place({.op = Op::if_,
             .operands = {*rest.guard},
             .regions = {std::move(rest.region), {}},
             .where = frame.function[*rest.guard].where});
    }
  }
}

}  // namespace variate::ir
