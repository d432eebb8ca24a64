#include "variate/ir/build/builder.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include <fmt/core.h>

#include "variate/ir/build/fold.hpp"
#include "variate/ir/build/record.hpp"
#include "variate/ir/build/tidy.hpp"
#include "variate/ir/core/barriers.hpp"
#include "variate/ir/core/typing.hpp"
#include "variate/ir/core/verify.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {
namespace {

// This stops a runaway trace while it is still cheap. It lies beyond ir/core/limits.hpp, to leave
// room for dead code and for what passes add.
constexpr std::size_t max_instructions = 400'000;

thread_local Builder* innermost = nullptr;
std::atomic<u64> last_owner = 0;

bool same_value(const Instruction& a, const Instruction& b) {
  return std::tie(a.op, a.type, a.operands, a.immediate) ==
         std::tie(b.op, b.type, b.operands, b.immediate);
}

u64 stir(u64 hash, u64 word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

/// Ignores the operands.
u64 hash_of_operation(const Instruction& instruction) {
  const u64 kind = static_cast<u64>(instruction.op) << 32 |
                   static_cast<u64>(instruction.type.scalar) << 16 | instruction.type.width;
  return stir(stir(0, kind), instruction.immediate);
}

u64 hash_of_value(const Instruction& instruction) {
  return std::accumulate(instruction.operands.begin(), instruction.operands.end(),
                         hash_of_operation(instruction), stir);
}

bool same_code(const Instruction& a, const Instruction& b) {
  return same_value(a, b) && std::tie(a.regions, a.name) == std::tie(b.regions, b.name);
}

bool same_header(const Function& a, const Function& b) {
  return std::tie(a.name, a.inputs, a.native) == std::tie(b.name, b.inputs, b.native);
}

bool same_function(const Function& a, const Function& b) {
  return same_header(a, b) && std::tie(a.body, a.result) == std::tie(b.body, b.result) &&
         std::ranges::equal(a.instructions, b.instructions, same_code);
}

template <class Item, class Equal>
u64 intern(std::vector<Item>& items, const Item& item, Equal equal) {
  const auto found = std::ranges::find_if(items, [&](const Item& old) { return equal(old, item); });
  if (found != items.end()) {
    return found - items.begin();
  }
  items.push_back(item);
  return items.size() - 1;
}

}  // namespace

Builder::Builder(const Program& header)
    : program_{.notes = header.notes,
               .parameters = header.parameters,
               .workgroup_size = header.workgroup_size,
               .workgroup_shape = header.workgroup_shape,
               .grid_parameter = header.grid_parameter,
               .grid_use = header.grid_use,
               .error_parameter = header.error_parameter,
               .log_parameter = header.log_parameter,
               .log_formats = header.log_formats,
               .math = header.math,
               .specializes = header.specializes,
               .resident_workgroups = header.resident_workgroups,
               .shared = header.shared},
      outer_(innermost) {
  open_frame(header.kernel);
  innermost = this;
}

Builder::~Builder() {
  innermost = outer_;
}

Builder& Builder::current(SourceLine where) {
  if (innermost == nullptr) {
    throw KernelError(where, "no kernel is being traced; move this into a kernel's body");
  }
  return *innermost;
}

void Builder::check_declared_inside(u64 begun) {
  if (innermost == nullptr || innermost->frames_.empty() || innermost->abandoned_) {
    return;
  }
  if (const Scope& scope = innermost->frames_.back().scopes.back(); scope.number > begun) {
    throw KernelError(scope.where,
                      "this branch or loop assigns to a Value or a Line from outside it, which "
                      "changes nothing at run time; declare that as a Var");
  }
}

u64 Builder::add_parameter(Parameter parameter) {
  program_.parameters.push_back(std::move(parameter));
  return program_.parameters.size() - 1;
}

u64 Builder::add_shared(SharedArray array, SourceLine where) {
  program_.shared.push_back(std::move(array));
  check_shared_bytes(where);
  return program_.shared.size() - 1;
}

void Builder::check_shared_bytes(SourceLine where) const {
  u64 bytes = 0;
  for (const SharedArray& each : program_.shared) {
    bytes += u64{each.size} * size_of(each.dtype);
  }
  if (bytes > max_shared_bytes) {
    throw KernelError(where,
                      fmt::format("this makes {} bytes of shared memory, and a workgroup has "
                                  "at most {}; use smaller tiles",
                                  bytes, max_shared_bytes));
  }
}

u64 Builder::scratch_array(DType dtype, u32 size, SourceLine where) {
  if (!scratch_arrays_.contains(dtype)) {
    scratch_arrays_[dtype] = add_shared({"partial", dtype}, where);
  }
  SharedArray& array = program_.shared[scratch_arrays_[dtype]];
  array.size = std::max(array.size, size);
  check_shared_bytes(where);
  return scratch_arrays_[dtype];
}

void Builder::mark_tensor(std::size_t rank) {
  const std::span own = std::span(program_.parameters).last(2 + 2 * rank);
  for (std::size_t k = 0; k < own.size(); ++k) {
    own[k].role = k < 2 + rank ? Role::extent : Role::stride;
  }
  own.front().role = Role::tensor;
  if (rank > 0) {
    own.back().role = Role::last_stride;
  }
}

u64 Builder::add_log_format(LogFormat format, SourceLine where) {
  if (frames_.size() > 1) {
    throw KernelError(where, "a function is pure, so it cannot print; print in the kernel");
  }
  if (!program_.log_parameter) {
    program_.log_parameter = add_parameter({"print_log", DType::u32, Access::read_write});
  }
  program_.log_formats.push_back(std::move(format));
  return program_.log_formats.size() - 1;
}

void Builder::note_grid_use(GridUse use) {
  if (use.axis > program_.grid_use.axis) {
    program_.grid_use = use;
  }
}

u64 Builder::grid_parameter(Axis axis) {
  if (!program_.grid_parameter) {
    program_.grid_parameter = program_.parameters.size();
    for (const char* name : {"workgroups_x", "workgroups_y", "workgroups_z"}) {
      add_parameter({name, DType::u32});
    }
  }
  return *program_.grid_parameter + static_cast<u64>(axis);
}

u64 Builder::add_table(const Table& table) {
  return intern(program_.tables, table, std::equal_to());
}

u64 Builder::add_function(const Function& header,
                          const std::function<AnyValue(std::span<const AnyValue>)>& body,
                          SourceLine where, u64 address, std::span<const AnyValue> arguments) {
  check_nesting(frames_.size(), where);
  for (auto [known, end] = traced_.equal_range(address); known != end; ++known) {
    if (same_header(program_.functions[known->second.function], header)) {
      placed_ += known->second.placed;
      return known->second.function;
    }
  }
  const std::size_t placed_before = placed_;
  std::vector<u64> fingerprints;
  for (const AnyValue argument : arguments) {
    fingerprints.push_back(fingerprint(resolve(argument, where)));
  }
  open_frame(header);
  std::vector<AnyValue> inputs;
  inputs.reserve(header.inputs.size());
  for (const Input& input : header.inputs) {
    inputs.push_back(
        add({.op = Op::input, .type = input.type, .immediate = inputs.size(), .where = where}));
  }
  std::ranges::copy(fingerprints, frames_.back().fingerprints.begin());
  ValueId result = 0;
  trace_inside([&] { result = resolve(body(inputs), where); }, where);
  frames_.back().function.result = result;
  const u64 number = intern(program_.functions, close_frame(), same_function);
  if (address != 0) {
    traced_.emplace(address, Traced{number, placed_ - placed_before});
  }
  return number;
}

AnyValue Builder::add(Instruction instruction, std::span<const AnyValue> operands) {
  instruction.operands.clear();
  instruction.operands.reserve(operands.size());
  for (const AnyValue operand : operands) {
    instruction.operands.push_back(resolve(operand, instruction.where));
  }
  check(instruction);
  Frame& frame = frames_.back();
  if (!is_pure(instruction.op)) {
    ++steps_;
    return handle(place(std::move(instruction)));
  }
  if (const std::optional<ValueId> equal = fold(frame.function, instruction)) {
    return handle(*equal);
  }
  const auto [entry, is_new] = frame.pure_values.try_emplace(hash_of_value(instruction));
  if (is_new || !frame.visible[entry->second] ||
      !same_value(frame.function[entry->second], instruction)) {
    entry->second = place(std::move(instruction));
  }
  return handle(entry->second);
}

void Builder::name(AnyValue value, std::string_view name, SourceLine where) {
  Instruction& instruction = frames_.back().function.instructions[resolve(value, where)];
  if (instruction.name.empty() && !is_leaf(instruction.op)) {
    instruction.name = name;
  }
}

std::optional<u64> Builder::constant_bits(AnyValue value, SourceLine where) const {
  return function().constant_bits(resolve(value, where));
}

void Builder::note_error(AnyValue condition, SourceLine where) {
  if (frames_.size() > 1 || constant_bits(condition, where) == 0) {
    return;
  }
  if (!has_error_) {
    has_error_ = declare_flag(0, "has_error", where);
  }
  const AnyValue before = read_local(*has_error_, where);
  write_local(*has_error_, apply(Op::bit_or, {before, condition}, where), where);
}

void Builder::report_errors(SourceLine where) {
  if (!has_error_) {
    return;
  }
  const u64 flag = add_parameter({"error_flag", DType::u32, Access::read_write});
  program_.error_parameter = flag;
  const auto raise = [&] {
    add({.op = Op::store, .immediate = flag, .where = where},
        std::array{constant(DType::u64, 0, where), constant(DType::u32, 1, where)});
  };
  add_if(read_local(*has_error_, where), raise, [] {}, where);
}

Program Builder::finish() {
  check_not_abandoned();
  program_.kernel = close_frame();
  order_definitions(program_);
  verify(program_);
  check_barriers(program_);
  return std::move(program_);
}

void Builder::open_frame(const Function& header) {
  frames_.push_back({
      .function = {.name = header.name,
                   .inputs = header.inputs,
                   .native = header.native,
                   .is_intrinsic = header.is_intrinsic},
      .owner = ++last_owner,
      .scopes = {Scope{}},
  });
}

Function Builder::close_frame() {
  Function function = std::move(frames_.back().function);
  function.body = std::move(frames_.back().scopes.front().region);
  frames_.pop_back();
  remove_dead_code(function);
  remove_single_iteration_loops(function);
  hoist_invariants(program_, function);
  order_instructions(function);
  return function;
}

void Builder::trace_inside(const Body& body, SourceLine where) {
  try {
    body();
  } catch (...) {
    abandoned_ = abandoned_.value_or(where);
    throw;
  }
}

void Builder::check_not_abandoned() const {
  if (abandoned_) {
    throw KernelError(*abandoned_,
                      "an exception left this branch, loop or call half traced; catch it inside "
                      "that, or outside the kernel");
  }
}

ValueId Builder::resolve(AnyValue value, SourceLine where) const {
  check_not_abandoned();
  const Frame& frame = frames_.back();
  if (value.owner_ == 0) {
    throw KernelError(where, "this value was never set; give it one before using it");
  }
  if (value.owner_ != frame.owner) {
    throw KernelError(where,
                      fmt::format("this value was made outside {}; pass it in as an argument",
                                  in_quotes(frame.function.name)));
  }
  if (!frame.visible[value.id_]) {
    const SourceLine made = frame.function[value.id_].where;
    throw KernelError(where, fmt::format("the value made at {}:{} is used outside its branch or "
                                         "loop; carry it out in a Var",
                                         made.file, made.line));
  }
  return value.id_;
}

u64 Builder::fingerprint_of(const Instruction& instruction) const {
  const Frame& frame = frames_.back();
  const bool is_repeatable = instruction.op == Op::load
                                 ? program_.parameters[instruction.immediate].access == Access::read
                                 : is_pure(instruction.op);
  if (!is_repeatable) {
    return stir(stir(0, frame.owner), frame.fingerprints.size());
  }
  u64 hash = hash_of_operation(instruction);
  for (const ValueId operand : instruction.operands) {
    hash = stir(hash, frame.fingerprints[operand]);
  }
  return hash;
}

void Builder::check(const Instruction& instruction) const {
  const Frame& frame = frames_.back();
  if (frames_.size() > 1 && needs_kernel(instruction.op)) {
    throw KernelError(instruction.where,
                      fmt::format("the function {} must be pure, and cannot use '{}'; do that in "
                                  "the kernel and pass the value in",
                                  in_quotes(frame.function.name), info(instruction.op).name));
  }
  if (instruction.op == Op::break_ && !can_break()) {
    throw KernelError(instruction.where, "break_ is outside any loop; put it in one, or use if_");
  }
  if (instruction.type.width > (is_pass_ ? 2 * max_line_size : max_line_size)) {
    throw KernelError(instruction.where, fmt::format("a line holds 1 to {} values, not {}",
                                                     max_line_size, instruction.type.width));
  }
  if (const std::string problem = type_error(program_, frame.function, instruction);
      !problem.empty()) {
    throw KernelError(instruction.where, problem);
  }
}

void Builder::refuse_size(SourceLine where) const {
  const std::string grown = fmt::format("{} has grown past {} instructions",
                                        in_quotes(frames_.front().function.name), max_instructions);
  if (is_pass_) {
    // The line would be one of the library's.
    throw KernelError({}, grown +
                              " with what this target does in software, such as an exact fma "
                              "or a division; unroll less");
  }
  throw KernelError(where, grown + "; unroll less");
}

ValueId Builder::place(Instruction instruction) {
  Frame& frame = frames_.back();
  const auto id = static_cast<ValueId>(frame.function.instructions.size());
  if (++placed_ > max_instructions) {
    refuse_size(instruction.where);
  }
  if (frame.origin.line > 0 && instruction.regions.empty()) {
    instruction.where = frame.origin;
  }
  (is_leaf(instruction.op) ? frame.scopes.front() : frame.scopes.back()).region.push_back(id);
  frame.fingerprints.push_back(fingerprint_of(instruction));
  frame.function.instructions.push_back(std::move(instruction));
  frame.visible.push_back(true);
  return id;
}

AnyValue Builder::handle(ValueId id) const {
  return {frames_.back().function[id].type, id, frames_.back().owner};
}

}  // namespace variate::ir
