#include "tests/runtime/conformance/random_program.hpp"

#include "tests/runtime/conformance/random_code.hpp"

namespace variate::test {
namespace {

using Spread = RandomCode::Spread;

constexpr int buffer_types = 3;
constexpr int top_level_statements = 24;
constexpr int tallies = 4;

/// An input, an output and a scalar argument of one dtype.
struct Port {
  DType dtype;
  AnyArray in;
  AnyArray out;
  AnyValue scalar;
  bool can_read_out = false;
  /// Each store has a stretch of the output to itself. This is where the last one ends.
  u64 out_size = 0;
};

class Generator {
 public:
  Generator(u64 seed, Reals reals)
      : dice_(seed, reals),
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
      experiment.arguments.push_back(dice_.bits(port.dtype, 1));
    }
    return experiment;
  }

 private:
  void trace() {
    const AnyArray checksums = AnyArray::buffer("checksums", DType::u32, Access::write);
    tallies_ = AnyArray::buffer("tallies", DType::u32, Access::read_write);
    std::vector<DType> dtypes = {DType::u32};
    for (int k = 0; k < buffer_types; ++k) {
      dtypes.push_back(dice_.dtype());
      declare_port(dtypes.back());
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
    }
    code_->statements(top_level_statements / (meetings + 1));
    checksums.store(global_index(), code_->checksum().any());
  }

  void declare_port(DType dtype) {
    const bool can_read = dice_.one_in(2);
    ports_.push_back({dtype, AnyArray::buffer("in", dtype, Access::read),
                      AnyArray::buffer("out", dtype, can_read ? Access::read_write : Access::write),
                      ir::declare_argument("scalar", dtype), can_read});
  }

  void access_memory() {
    Port& port = ports_[dice_.below(ports_.size())];
    const Type type = code_->random_type(port.dtype);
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

  void meet() {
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

  void count_in_shared() {
    const DType dtype = dice_.one_in(2) ? DType::i32 : DType::u32;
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
  std::optional<AnyArray> tallies_;
  std::optional<RandomCode> code_;
};

}  // namespace

Experiment random_program(u64 seed, Reals reals) {
  return Generator(seed, reals).generate();
}

}  // namespace variate::test
