#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate::ir {

/// Code that a jump can leave early. `return_` leaves a kernel, and `continue_` an iteration. A
/// sealed block holds a user's code inside the library's, and no such jump or break gets out of it.
enum class Block : u8 { kernel, iteration, sealed };

/// Makes one program. Instructions are checked, folded and merged as they arrive.
///
/// While a builder lives, the front end's operators on this thread record into it.
class Builder {
 public:
  using Body = std::function<void()>;

  /// Copies everything but the code and the tables from `header`.
  explicit Builder(const Program& header);
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// The innermost builder of this thread. Throws a KernelError where there is none.
  static Builder& current(SourceLine where);

  /// How many branches and loops have begun, on any thread.
  static u64 regions_begun();
  /// Throws a KernelError if the current branch or loop began after `regions_begun()` was `begun`.
  static void check_declared_inside(u64 begun);

  const Program& program() const { return program_; }
  /// A number that is unique to this trace.
  u64 identity() const { return frames_.front().owner; }

  /// In a pass, a line may be twice as long, so that it can hold the halves of wider values.
  void mark_as_pass() { is_pass_ = true; }

  u64 add_parameter(Parameter parameter);
  u64 add_shared(SharedArray array, SourceLine where);
  /// The one shared array of that dtype that all reductions and scans reuse. It grows to `size`.
  u64 scratch_array(DType dtype, u32 size, SourceLine where);
  /// Marks the latest parameters as those of a TensorView.
  void mark_tensor(std::size_t rank);
  /// Adds the log if there is none yet, and returns the format's number.
  u64 add_log_format(LogFormat format, SourceLine where);
  void note_grid_use(GridUse use);
  /// The number of the parameter that holds how many workgroups there are along `axis`.
  u64 grid_parameter(Axis axis);
  /// Equal tables and equal functions share a number. A body with a nonzero `address` is traced
  /// only once for each header. The inputs take the fingerprints of the `arguments`, if there are
  /// any.
  u64 add_table(const Table& table);
  u64 add_function(const Function& header,
                   const std::function<AnyValue(std::span<const AnyValue>)>& body, SourceLine where,
                   u64 address = 0, std::span<const AnyValue> arguments = {});

  /// Adds an instruction that has no regions, with `operands` in place of its own.
  AnyValue add(Instruction instruction, std::span<const AnyValue> operands = {});
  /// Where the condition is a constant, only its own branch is traced.
  void add_if(AnyValue condition, const Body& then, const Body& otherwise, SourceLine where);
  void add_loop(const Body& body, SourceLine where);
  /// The IR has no such jumps. What follows one in its block goes into a branch that it skips.
  void add_block(Block kind, const Body& body);
  void leave_block(Block kind, SourceLine where);

  // For a front end that learns its variables' types only as it traces their assignments.

  /// The number of the innermost open scope, from 0.
  std::size_t scope() const { return frames_.back().scopes.size() - 1; }
  /// Declares a local in that open scope, where `initial` must be visible.
  AnyValue declare_local_in(std::size_t scope, AnyValue initial, std::string_view name,
                            SourceLine where);
  /// Takes back the branches and loops that `body` has traced, unless it returns true.
  void attempt(const std::function<bool()>& body);

  /// For passes: sets the source line of the instructions that are added from now on.
  void attribute_to(SourceLine origin) { frames_.back().origin = origin; }

  /// Names a value that has no name yet.
  void name(AnyValue value, std::string_view name, SourceLine where);
  std::optional<u64> constant_bits(AnyValue value, SourceLine where) const;

  /// The function being traced, and a value's id in it.
  const Function& function() const { return frames_.back().function; }
  ValueId resolve(AnyValue value, SourceLine where) const;
  AnyValue handle(ValueId id) const;
  /// What the current branch or loop holds so far.
  const Region& open_region() const { return frames_.back().scopes.back().region; }
  /// A number that is unique to the current branch or loop.
  u64 region() const { return frames_.back().scopes.back().number; }
  /// How many statements and reads have been traced so far, including folded ones.
  u64 steps() const { return steps_; }
  /// A hash that is equal for values that are computed in the same way, in any branch or function.
  u64 fingerprint(ValueId id) const { return frames_.back().fingerprints[id]; }

  struct Claim {
    u64 use;
    SourceLine where;
  };
  /// Records how the kernel uses `subject`, and returns the first such record, which may be this
  /// one. Draws use it to detect conflicting uses of one key.
  Claim first_claim(u64 subject, Claim claim) {
    return claims_.emplace(subject, claim).first->second;
  }

  /// Makes the launch an error if the bool `condition` ever holds. A function is pure, so there it
  /// does nothing.
  void note_error(AnyValue condition, SourceLine where);
  /// At the kernel's end: gives it an error parameter, if it has noted anything.
  void report_errors(SourceLine where);

  /// The program, tidied into its canonical form and verified.
  Program finish();

 private:
  struct Scope {
    Region region;
    bool is_loop = false;
    /// Its number among all regions, from 1. A function's body has 0.
    u64 number = 0;
    SourceLine where = {};
    /// For what follows a jump: the condition under which the jump was not taken.
    std::optional<ValueId> guard = {};
    /// The open blocks that its jumps leave, and whether one of the jumps is sure to be taken.
    std::set<std::size_t> exits = {};
    bool always_exits = false;
  };

  struct OpenBlock {
    Block kind;
    /// The scope in which it began.
    std::size_t scope;
    /// A bool local, declared at the first jump.
    std::optional<AnyValue> was_left = {};
  };

  struct Traced {
    u64 function;
    /// What it added to `placed_`.
    std::size_t placed;
  };

  /// A function under construction. Tracing a call opens one on top of the caller's.
  struct Frame {
    Function function;
    u64 owner = 0;
    std::vector<Scope> scopes;
    std::vector<OpenBlock> blocks;
    /// For each instruction, whether its region is still open.
    std::vector<bool> visible;
    std::vector<u64> fingerprints;
    /// The last pure instruction with each hash.
    std::unordered_map<u64, ValueId> pure_values;
    SourceLine origin;
  };

  void open_frame(const Function& header);
  Function close_frame();
  void trace_inside(const Body& body, SourceLine where);
  void check_not_abandoned() const;
  static void check_nesting(std::size_t depth, SourceLine where);
  void check_shared_bytes(SourceLine where) const;
  Scope trace_region(const Body& body, bool is_loop, SourceLine where);
  Scope close_scope();
  AnyValue declare_flag(std::size_t scope, std::string_view name, SourceLine where);
  bool has_loop_inside(std::size_t scope) const;
  bool can_break() const;
  void open_guard(AnyValue condition, SourceLine where);
  void close_guards(std::size_t scope);
  u64 fingerprint_of(const Instruction& instruction) const;
  void check(const Instruction& instruction) const;
  [[noreturn]] void refuse_size(SourceLine where) const;
  ValueId place(Instruction instruction);

  Program program_;
  std::vector<Frame> frames_;
  /// The functions that need no second trace, by the address of their body.
  std::multimap<u64, Traced> traced_;
  /// The instructions placed in all frames so far. A function counts again at each call.
  std::size_t placed_ = 0;
  u64 steps_ = 0;
  std::map<DType, u64> scratch_arrays_;
  std::map<u64, Claim> claims_;
  /// A bool local in the kernel's outermost region.
  std::optional<AnyValue> has_error_;
  /// A branch, loop or call that an exception has left unfinished.
  std::optional<SourceLine> abandoned_;
  Builder* outer_;
  bool is_pass_ = false;
  /// Folding and comptime arithmetic must not depend on the caller's rounding.
  DefaultFloatMode float_mode_;
};

}  // namespace variate::ir
