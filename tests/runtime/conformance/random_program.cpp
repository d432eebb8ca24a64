#include "tests/runtime/conformance/random_program.hpp"

#include <numeric>

#include "tests/runtime/conformance/random_code.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/support/round_up.hpp"

namespace variate::test {
namespace {

using Spread = RandomCode::Spread;

constexpr int buffer_types = 3;
constexpr int top_level_statements = 24;
constexpr int tallies = 4;

/// An input, an output and a scalar argument of one dtype.
struct Port {
  DType dtype;
  u64 out_parameter;
  AnyArray in;
  AnyArray out;
  AnyValue scalar;
  bool can_read_out = false;
  /// Each store has a stretch of the output to itself. This is where the last one ends.
  u64 out_size = 0;
  /// The elements of the output that floats are added to, which must start as 0.
  std::vector<u64> sums = {};
};

/// The arguments that a launch specialises on.
struct Occasion {
  AnyValue divisor;
  Value<u64> start;
  std::optional<TensorView<In<u32>, 1>> tensor = {};
};

/// The front end allows this only in fast math, where no other float result could be compared.
void add_float(ir::Op op, u64 array, AnyValue index, AnyValue addend) {
  ir::Builder::current({}).add({.op = op, .type = addend.type(), .immediate = array},
                               std::array{index, addend});
}

class Generator {
 public:
  Generator(u64 seed, Reals reals, Repertoire repertoire)
      : dice_(seed, reals, repertoire),
        workgroup_size_(dice_.among(std::array{1, 5, 8, 16, 24, 32, 32, 64, 64, 100})),
        invocations_(static_cast<u64>(workgroup_size_) * dice_.between(2, 5)),
        in_size_((invocations_ + 256) * (max_line_size + 1)) {}

  Experiment generate() {
    Experiment experiment{
        Kernel({.name = "random", .workgroup_size = workgroup_size_}, [this] { trace(); }),
        invocations_,
        {Bits(invocations_), Bits(tallies)}};
    for (const Port& port : ports_) {
      experiment.arguments.push_back(dice_.bits(port.dtype, in_size_));
      experiment.arguments.push_back(dice_.bits(port.dtype, port.out_size));
      for (const u64 cell : port.sums) {
        experiment.arguments.back()[cell] = 0;
      }
      experiment.arguments.push_back(dice_.bits(port.dtype, 1));
    }
    if (occasion_) {
      add_occasion(experiment);
    }
    return experiment;
  }

 private:
  void declare_occasion() {
    const DType dtype = dice_.among(std::array{DType::i32, DType::u32, DType::i64, DType::u64});
    occasion_ = {ir::declare_argument("divisor", dtype), Value<u64>::declare("start")};
    if (dice_.one_in(3)) {
      occasion_->tensor = TensorView<In<u32>, 1>::declare("tensor");
    }
  }

  void add_occasion(Experiment& experiment) {
    std::vector<Bits>& arguments = experiment.arguments;
    experiment.offset = dice_.among(std::array{0, 0, 0, 1, 2, 4});
    arguments.push_back(dice_.bits(occasion_->divisor.type().scalar, 1));
    arguments.push_back({dice_.among(std::array<u64, 6>{0, 16, 48, 4, 2, 7})});
    if (occasion_->tensor) {
      const i64 stride = dice_.among(std::array{1, 1, 1, 0, -1, 2, -2});
      arguments.push_back(dice_.bits(DType::u32, 4 * invocations_));
      arguments.insert(arguments.end(),
                       {{2 * invocations_ - 1}, {invocations_}, {static_cast<u64>(stride)}});
    }
  }

  void trace() {
    checksums_ = AnyArray::buffer("checksums", DType::u32, Access::write);
    tallies_ = AnyArray::buffer("tallies", DType::u32, Access::read_write);
    std::vector<DType> dtypes = {DType::u32};
    for (int k = 0; k < buffer_types; ++k) {
      dtypes.push_back(dice_.dtype());
      declare_port(dtypes.back());
    }
    if (dice_.adds(1)) {
      declare_occasion();
    }
    code_.emplace(dice_, dtypes, [this] { access_memory(); });
    code_->offer(workgroup_index().any(), Spread::uniform);
    code_->offer(ports_[0].in.size().any(), Spread::uniform);
    code_->offer(local_index().any(), Spread::index);
    code_->offer(global_index().any(), Spread::index);
    for (const Port& port : ports_) {
      code_->offer(port.scalar, Spread::uniform);
      code_->offer(port.in.load(global_index()), Spread::any);
    }
    // Kernels with no barrier take another way through some back ends.
    const int meetings = dice_.one_in(2) ? 0 : dice_.between(1, 3);
    for (int k = 0; k < meetings; ++k) {
      code_->statements(top_level_statements / (meetings + 1));
      meet();
      if (dice_.adds(2)) {
        meet();
      }
    }
    code_->allow_return([this] { store_checksum(); });
    code_->statements(top_level_statements / (meetings + 1));
    store_checksum();
  }

  void store_checksum() { checksums_->store(global_index(), code_->checksum().any()); }

  void declare_port(DType dtype) {
    const bool can_read = dice_.one_in(2);
    const u64 out_parameter = ir::Builder::current({}).program().parameters.size() + 1;
    ports_.push_back({dtype, out_parameter, AnyArray::buffer("in", dtype, Access::read),
                      AnyArray::buffer("out", dtype, can_read ? Access::read_write : Access::write),
                      ir::declare_argument("scalar", dtype), can_read});
  }

  void access_memory() {
    Port& port = ports_[dice_.below(ports_.size())];
    const Type type = code_->random_type(port.dtype);
    if (dice_.adds(3)) {
      use_occasion(port, type);
      return;
    }
    if (port.can_read_out && size_of(port.dtype) >= 4 && dice_.adds(3)) {
      tally_in_output(port);
      return;
    }
    switch (dice_.below(11)) {
      case 10: tally(); break;
      case 0: load_behind_guard(port, type); break;
      case 1: store_once_a_workgroup(port, type); break;
      case 2: store_the_same_everywhere(port); break;
      case 3:
      case 4:
      case 5: code_->offer(port.in.load(input_index(type.width), type.width), Spread::any); break;
      default: store_apart(port, type);
    }
  }

  void use_occasion(Port& port, Type type) {
    if (dice_.one_in(2)) {
      divide_by_argument(port);
    } else if (occasion_->tensor && dice_.one_in(2)) {
      const Value<u64> any_index = Value<u64>(code_->pick({DType::u64})) % invocations_;
      code_->offer((*occasion_->tensor)(dice_.one_in(2) ? global_index() : any_index).any(),
                   Spread::any);
    } else {
      move_line_that_may_be_aligned(port, type);
    }
  }

  void divide_by_argument(const Port& port) {
    const DType dtype = dice_.one_in(3) ? DType::u32 : occasion_->divisor.type().scalar;
    AnyValue divisor = cast(dtype, dice_.one_in(4) ? port.in.size().any() : occasion_->divisor);
    if (dice_.one_in(3)) {
      divisor = divisor - cast(dtype, occasion_->start);
    }
    const AnyValue x = code_->pick({dtype}, dice_.one_in(3) ? Spread::index : Spread::any);
    code_->offer(dice_.one_in(2) ? x / divisor : x % divisor, Spread::any);
  }

  void move_line_that_may_be_aligned(Port& port, Type type) {
    constexpr u64 greatest_start = 48;
    const Value<u64> index = global_index() * type.width + occasion_->start;
    code_->offer(port.in.load(index, type.width), Spread::any);
    const u64 first = round_up(port.out_size, u64{16});
    port.out_size = first + invocations_ * type.width + greatest_start;
    port.out.store(index + first, code_->pick(type));
  }

  /// A different place for each invocation's line, within `invocations_ * (width + 1)` elements.
  Value<u64> own_index(int width) {
    constexpr u64 large_prime = 7919;
    const Value<u64> i = global_index();
    switch (dice_.below(7)) {
      case 0: return i * (width + 1);
      case 1: return (invocations_ - 1 - i) * width;
      case 2: return i * large_prime % invocations_ * width;
      case 3: return cast<u64>(cast<u32>(i) * width);
      default: return i * width;
    }
  }

  Value<u64> input_index(int width) {
    const int shift = dice_.between(0, 255);
    switch (dice_.below(7)) {
      // These wrap part of the way through a workgroup.
      case 0: return cast<u64>(cast<u8>(global_index() + shift)) * width;
      case 1: return (cast<u64>(cast<i8>(global_index() + shift)) + 128) * width;
      case 2: return Value<u64>(code_->pick({DType::u64}, Spread::uniform)) % (in_size_ - width);
      case 3: return Value<u64>(code_->pick({DType::u64})) % (in_size_ - width);
      default: return own_index(width) + shift;
    }
  }

  /// The invocations that fail the guard hold indices that would crash.
  void load_behind_guard(const Port& port, Type type) {
    const Value<u64> valid = input_index(type.width);
    const Value<u64> index = select(code_->condition(), valid, valid + (u64{1} << 44));
    code_->guarded(index < port.in.size(),
                   [&] { code_->offer(port.in.load(index, type.width), Spread::any); });
  }

  /// Leaves a gap of any alignment before it.
  u64 reserve(Port& port, u64 elements) {
    const u64 first = port.out_size + dice_.below(3);
    port.out_size = first + elements;
    return first;
  }

  void store_apart(Port& port, Type type) {
    const u64 first = reserve(port, invocations_ * (type.width + 1));
    const Value<u64> index = own_index(type.width) + first;
    if (port.can_read_out && dice_.one_in(2)) {
      code_->offer(port.out.load(index, type.width), Spread::any);
    }
    port.out.store(index, code_->pick(type));
  }

  void store_once_a_workgroup(Port& port, Type type) {
    const u64 first = reserve(port, invocations_ / workgroup_size_ * type.width);
    const Value<u64> index = cast<u64>(workgroup_index()) * type.width + first;
    const Spread spread = dice_.one_in(2) ? Spread::uniform : Spread::any;
    code_->guarded(local_index() == dice_.below(workgroup_size_),
                   [&] { port.out.store(index, code_->pick(type, spread)); });
  }

  /// It shows whether any invocation came this way.
  void store_the_same_everywhere(Port& port) { port.out.store(reserve(port, 1), port.scalar); }

  /// Each cell has one operation, of those whose order does not matter.
  void tally() {
    constexpr std::array<Atomic, tallies> operations = {Atomic::add, Atomic::max, Atomic::bit_or,
                                                        Atomic::bit_xor};
    const u64 cell = dice_.below(tallies);
    tallies_->update(operations[cell], cell, {code_->pick({DType::u32})});
  }

  /// One whose order does not matter.
  Atomic commuting_atomic(DType dtype) {
    const std::array all = {Atomic::add,     Atomic::bit_and, Atomic::bit_or,
                            Atomic::bit_xor, Atomic::min,     Atomic::max};
    const bool is_emulated = size_of(dtype) == 8 && dice_.reals() == Reals::no_f64;
    return all[dice_.below(is_emulated ? 4 : all.size())];
  }

  /// A whole number so small that sums are exact in any order.
  AnyValue small_float(DType dtype) {
    return cast(dtype, Value<u32>(code_->pick({DType::u32})) % 16);
  }

  void tally_in_output(Port& port) {
    const u64 cell = reserve(port, 1);
    if (is_float(port.dtype)) {
      port.sums.push_back(cell);
      add_float(ir::Op::atomic, port.out_parameter, Value<u64>(cell).any(),
                small_float(port.dtype));
    } else {
      const Atomic operation = commuting_atomic(port.dtype);
      port.out.update(operation, cell, {code_->pick({port.dtype})});
    }
  }

  void meet() {
    if (dice_.adds(2)) {
      using Self = Generator;
      (this->*dice_.among(std::array{&Self::shuffle, &Self::shuffle, &Self::vote, &Self::combine,
                                     &Self::exchange_lines, &Self::tally_in_shared,
                                     &Self::return_together}))();
      return;
    }
    switch (dice_.below(6)) {
      case 0: count_in_shared(); break;
      case 1:
      case 2: code_->together(workgroup_index() + dice_.below(3), [this] { meet(); }); break;
      default: exchange();
    }
  }

  Value<u32> any_place() {
    const Value<u32> place = local_index();
    switch (dice_.below(5)) {
      case 0: return workgroup_size_ - 1 - place;
      case 1: return place / 8 * 8;
      case 2: return place % 16;
      case 3: return Value<u32>(code_->pick({DType::u32}, Spread::uniform)) % workgroup_size_;
      default: return Value<u32>(code_->pick({DType::u32})) % workgroup_size_;
    }
  }

  /// Each invocation shows a value, and looks at those of others.
  void exchange() {
    const DType dtype = dice_.among(ports_).dtype;
    const AnyArray shown = AnyArray::shared("shown", dtype, workgroup_size_);
    shown.store(local_index(), code_->pick({dtype}));
    barrier();
    code_->offer(shown.load(any_place()), Spread::any);
    const Value<u32> left = local_index() - dice_.between(1, 3);
    code_->guarded(left < workgroup_size_, [&] { code_->offer(shown.load(left), Spread::any); });
    barrier();
  }

  Type short_type() { return {dice_.among(ports_).dtype, dice_.between(1, 4)}; }
  Subgroup any_subgroup() { return Subgroup(std::gcd(workgroup_size_, 64 >> dice_.between(1, 4))); }

  void shuffle() {
    const Subgroup subgroup = any_subgroup();
    const AnyValue value = code_->pick(short_type(), dice_.one_in(4) ? Spread::index : Spread::any);
    const Value<u32> near = local_index() + dice_.below(40);
    const Value<u32> lane = dice_.one_in(3) ? near : any_place();
    code_->offer(subgroup.shuffle(value, lane), Spread::any);
  }

  void vote() {
    const Subgroup subgroup = any_subgroup();
    code_->offer(subgroup.ballot(code_->condition()).any(), Spread::any);
  }

  /// The order of combining is defined, so the operation need not be associative.
  void combine() {
    const AnyValue value = code_->pick(short_type());
    const bool is_bool = value.type().scalar == DType::boolean;
    const auto operation = [&](AnyValue a, AnyValue b) { return is_bool ? a & ~b : a - b; };
    switch (dice_.below(4)) {
      case 0: code_->offer(any_subgroup().reduce(value, operation), Spread::any); break;
      case 1: code_->offer(any_subgroup().scan(value, operation), Spread::any); break;
      case 2: code_->offer(workgroup_reduce(value, operation), Spread::uniform); break;
      default: code_->offer(workgroup_scan(value, operation), Spread::any);
    }
  }

  /// A line that is loaded may straddle two that were stored.
  void exchange_lines() {
    const Type type = short_type();
    const u32 size = workgroup_size_ * type.width;
    const AnyArray shown = AnyArray::shared("lines", type.scalar, size);
    shown.store(local_index() * type.width, code_->pick(type));
    barrier();
    const Value<u32> first = any_place() * type.width;
    const Value<u32> shifted = min(first + dice_.below(2), size - type.width);
    code_->offer(shown.load(dice_.one_in(2) ? first : shifted, type.width), Spread::any);
    barrier();
  }

  void tally_in_shared() {
    const DType widest_real = dice_.reals() == Reals::all ? DType::f64 : DType::f32;
    const DType dtype = dice_.among(std::array{DType::i64, DType::u64, DType::f32, widest_real});
    const u64 array = ir::Builder::current({}).program().shared.size();
    const AnyArray cells = AnyArray::shared("cells", dtype, workgroup_size_);
    cells.store(local_index(), is_float(dtype) ? small_float(dtype) : code_->pick({dtype}));
    barrier();
    const Value<u32> place = any_place();
    if (is_float(dtype)) {
      add_float(ir::Op::atomic_shared, array, place.any(), small_float(dtype));
    } else {
      const Atomic operation = commuting_atomic(dtype);
      cells.update(operation, place, {code_->pick({dtype})});
    }
    barrier();
    code_->offer(cells.load(local_index()), Spread::any);
    barrier();
  }

  void return_together() {
    if_(workgroup_index() == dice_.below(3), [this] {
      store_checksum();
      return_();
    });
  }

  void count_in_shared() {
    const bool is_wide = dice_.reals() == Reals::all && dice_.adds(2);
    const DType dtype =
        dice_.one_in(2) ? (is_wide ? DType::i64 : DType::i32) : (is_wide ? DType::u64 : DType::u32);
    const AnyArray cells = AnyArray::shared("cells", dtype, workgroup_size_);
    cells.store(local_index(), code_->pick({dtype}));
    barrier();
    const Atomic operation = dice_.among(std::array{
        Atomic::add, Atomic::min, Atomic::max, Atomic::bit_and, Atomic::bit_or, Atomic::bit_xor});
    code_->guarded(code_->condition(), [&] {
      const Value<u32> place = any_place();
      cells.update(operation, place, {code_->pick({dtype})});
    });
    barrier();
    // In a cell of its own, an invocation may exchange too, and look at what it replaced.
    const std::array values = {code_->pick({dtype}), cells.load(local_index())};
    const AnyValue old = dice_.one_in(2)
                             ? cells.update(Atomic::exchange, local_index(), {values[0]})
                             : cells.update(Atomic::compare_exchange, local_index(),
                                            {values[0], dice_.among(values)});
    code_->offer(old, Spread::any);
    code_->offer(cells.load(local_index()), Spread::any);
  }

  Dice dice_;
  int workgroup_size_;
  u64 invocations_;
  u64 in_size_;
  std::vector<Port> ports_;
  std::optional<AnyArray> checksums_;
  std::optional<AnyArray> tallies_;
  std::optional<Occasion> occasion_;
  std::optional<RandomCode> code_;
};

}  // namespace

Experiment random_program(u64 seed, Reals reals, Repertoire repertoire) {
  return Generator(seed, reals, repertoire).generate();
}

}  // namespace variate::test
