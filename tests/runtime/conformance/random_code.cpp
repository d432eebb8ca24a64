#include "tests/runtime/conformance/random_code.hpp"

#include <ranges>

#include "variate/ir/build/builder.hpp"

namespace variate::test {
namespace {

using ir::Op;

constexpr int deepest_nesting = 4;

AnyValue apply(Op op, std::initializer_list<AnyValue> operands) {
  return ir::apply(op, operands, {});
}

AnyValue constant(DType dtype, u64 bits) {
  return ir::constant(dtype, bits & ir::all_ones(dtype), {});
}

/// The subgroup operations and AES are left out, since they are not in the core repertoire.
ir::OpInfo any_operation(Dice& dice) {
  static const std::vector<ir::OpInfo> operations = [] {
    std::vector all(ir::op_table().begin(), ir::op_table().end());
    std::erase_if(all, [](const ir::OpInfo& op) {
      return op.kind == ir::OpKind::subgroup || op.op == Op::aes_round;
    });
    return all;
  }();
  return dice.among(operations);
}

/// Devices differ in the NaNs that they make, so only numbers may be bit-cast.
AnyValue without_nan(AnyValue x) {
  const DType dtype = x.type().scalar;
  return is_float(dtype) ? apply(Op::select, {apply(Op::eq, {x, x}), x, constant(dtype, 1)}) : x;
}

Value<u32> digest(AnyValue scalar) {
  const DType dtype = scalar.type().scalar;
  if (dtype == DType::boolean) {
    return cast<u32>(scalar);
  }
  const AnyValue bits = bit_cast(unsigned_like(dtype), without_nan(scalar));
  return bits_of(dtype) == 64 ? cast<u32>(bits) + cast<u32>(Value<u64>(bits) >> 32)
                              : cast<u32>(bits);
}

}  // namespace

RandomCode::RandomCode(Dice& dice, std::vector<DType> dtypes, std::function<void()> access_memory)
    : dice_(dice),
      dtypes_(std::move(dtypes)),
      access_memory_(std::move(access_memory)),
      checksum_(ir::declare_local(constant(DType::u32, 1), "checksum", {})) {}

void RandomCode::offer(AnyValue value, Spread spread) {
  known_.push_back({value, spread});
  if (dice_.one_in(2)) {
    mix_into_checksum(value);
  }
}

Value<u32> RandomCode::checksum() const {
  return Value<u32>(ir::read_local(checksum_, {}));
}

void RandomCode::mix_into_checksum(AnyValue value) {
  const Value<u32> word = digest(scalar_from(value));
  ir::write_local(checksum_, (rotl(checksum(), 5) + word).any(), {});
}

RandomCode::Spread RandomCode::random_spread() {
  return dice_.among(std::array{Spread::uniform, Spread::index, Spread::any, Spread::any});
}

Type RandomCode::random_type(DType dtype) {
  if (!dice_.one_in(3)) {
    return {dtype};
  }
  return {dtype, dice_.one_in(3) ? dice_.between(2, max_line_size) : dice_.between(2, 4)};
}

AnyValue RandomCode::scalar_from(AnyValue value) {
  const int width = value.type().width;
  return width == 1 ? value : ir::extract(value, dice_.between(0, width - 1), {});
}

AnyValue RandomCode::pick_any_type(Spread most) {
  for (const Known& known : std::views::reverse(known_)) {
    if (known.spread <= most && dice_.one_in(known.spread == most ? 3 : 8)) {
      return known.value;
    }
  }
  return dice_.among(known_).value;
}

AnyValue RandomCode::pick(Type type, Spread most) {
  for (int attempt = 0; attempt < 4; ++attempt) {
    if (const AnyValue value = pick_any_type(most); value.type() == type) {
      return value;
    }
  }
  if (type.is_line()) {
    std::vector<AnyValue> elements(type.width);
    for (AnyValue& element : elements) {
      element = pick({type.scalar}, most);
    }
    return ir::make_line(elements, {});
  }
  if (dice_.one_in(4)) {
    return constant(type.scalar, dice_.bits(type.scalar));
  }
  return cast(type.scalar, scalar_from(pick_any_type(most)));
}

/// A bit of some value splits the lanes more often than a comparison of two does.
Value<bool> RandomCode::condition() {
  const Spread spread = random_spread();
  if (dice_.one_in(4)) {
    return Value<bool>(pick({DType::boolean}, spread));
  }
  const Value<u32> word = digest(scalar_from(pick_any_type(spread)));
  return ((word * 0x9e3779b9) >> 29) < dice_.between(1, 7);
}

void RandomCode::statements(int count) {
  for (int k = 0; k < count; ++k) {
    statement();
  }
}

void RandomCode::statement() {
  using Self = RandomCode;
  static constexpr std::array simple = {
      &Self::operation,        &Self::operation,   &Self::operation,     &Self::index_arithmetic,
      &Self::index_arithmetic, &Self::conversion,  &Self::wide_multiply, &Self::selection,
      &Self::table_lookup,     &Self::new_local,   &Self::read_local,    &Self::read_local,
      &Self::write_local,      &Self::write_local, &Self::write_local};
  static constexpr std::array nested = {&Self::branch, &Self::branch, &Self::bounded_loop};
  if (access_memory_ && dice_.adds(35)) {
    half_arithmetic();
  } else if (dice_.adds(100)) {
    aes_rounds();
  } else if (farewell_ && dice_.adds(loop_depth_ > 0 ? 15 : 60)) {
    early_return();
  } else if (loop_depth_ > 0 && dice_.adds(12)) {
    continue_if(condition());
  } else if (depth_ < deepest_nesting - 1 && dice_.adds(30)) {
    stepped_loop();
  } else if (access_memory_ && dice_.one_in(5)) {
    access_memory_();
  } else if (access_memory_ && dice_.one_in(30)) {
    function_call();
  } else if (loop_depth_ > 0 && dice_.one_in(10)) {
    break_if(condition());
  } else if (depth_ < deepest_nesting && dice_.one_in(5 + depth_)) {
    (this->*dice_.among(nested))();
  } else {
    (this->*dice_.among(simple))();
  }
}

void RandomCode::region(int count, const std::function<void()>& last) {
  const std::size_t known = known_.size();
  const std::size_t locals = locals_.size();
  ++depth_;
  statements(count);
  if (last) {
    last();
  }
  --depth_;
  known_.resize(known);
  locals_.resize(locals);
}

void RandomCode::guarded(Value<bool> guard, const std::function<void()>& body) {
  if_(guard, [&] { region(dice_.between(0, 1), body); });
}

void RandomCode::together(Value<u32> word, const std::function<void()>& body) {
  const auto inside = [&] { region(dice_.between(0, 2), body); };
  if (dice_.one_in(2)) {
    if_(word % 3 != 0, inside, inside);
    return;
  }
  Var<u32> turn(0);
  loop([&] {
    inside();
    break_if(turn >= word % 3);
    region(dice_.between(0, 2));
    turn += 1;
  });
}

void RandomCode::operation() {
  ir::OpInfo op = any_operation(dice_);
  while (op.kind != ir::OpKind::arithmetic && op.kind != ir::OpKind::comparison) {
    op = any_operation(dice_);
  }
  DType dtype = dice_.among(dtypes_);
  while (!ir::contains(op.domain, is_narrow_float(dtype) ? DType::f32 : dtype)) {
    dtype = dice_.dtype();
  }
  const Spread spread = random_spread();
  const std::array x = {pick({dtype}, spread), pick({dtype}, spread), pick({dtype}, spread)};
  offer(op.arity == 1   ? apply(op.op, {x[0]})
        : op.arity == 2 ? apply(op.op, {x[0], x[1]})
                        : apply(op.op, {x[0], x[1], x[2]}),
        spread);
}

/// Steps that keep a value affine in the index, or nearly, in types narrow enough to wrap.
void RandomCode::index_arithmetic() {
  const auto integer_type = [&] { return all_dtypes[dice_.between(1, 8)]; };
  const DType dtype = integer_type();
  const AnyValue index = cast(dtype, scalar_from(pick_any_type(Spread::index)));
  const Op op = dice_.among(
      std::array{Op::add, Op::sub, Op::mul, Op::shl, Op::shr, Op::bit_and, Op::div, Op::rem});
  const int scale = op == Op::div || op == Op::rem ? 4 : 1;
  const AnyValue other = dice_.one_in(3)
                             ? pick({dtype}, random_spread())
                             : constant(dtype, static_cast<i64>(scale) * dice_.between(-4, 8));
  const AnyValue result = dice_.one_in(5) ? apply(op, {other, index}) : apply(op, {index, other});
  offer(cast(integer_type(), result), Spread::index);
}

/// A round in the manner of Philox, which back ends give special care.
void RandomCode::wide_multiply() {
  // A counter that carries into its upper word between two lanes.
  const Value<u64> index(pick({DType::u64}, Spread::index));
  const Value<u64> counter = index + (0xffffffff - dice_.below(20));
  const Value<u32> word = cast<u32>(dice_.one_in(2) ? counter : counter >> 32);
  const Value<u32> a = dice_.one_in(2) ? word : Value<u32>(pick({DType::u32}));
  const Value<u32> b(pick({DType::u32}, random_spread()));
  const Value<u32> c(pick({DType::u32}, random_spread()));
  offer((a * b).any(), Spread::any);
  offer((mul_hi(a, b) ^ c).any(), Spread::any);
}

void RandomCode::aes_rounds() {
  Line<u32> state(pick({DType::u32, 4}, random_spread()));
  for (int left = dice_.between(1, 2); left > 0; --left) {
    const Line<u32> key(pick({DType::u32, 4}, random_spread()));
    state = dice_.one_in(2) ? aes_round(state, key) : aes_last_round(state, key);
  }
  offer(state.any(), Spread::any);
}

void RandomCode::conversion() {
  const Spread spread = random_spread();
  const AnyValue x = scalar_from(pick_any_type(spread));
  const DType to = dice_.dtype();
  const bool as_bits = bits_of(to) == bits_of(x.type().scalar) && dice_.one_in(2);
  offer(as_bits ? bit_cast(to, without_nan(x)) : cast(to, x), spread);
}

void RandomCode::selection() {
  const Type type = random_type(dice_.among(dtypes_));
  const Spread spread = random_spread();
  offer(apply(Op::select, {condition().any(), pick(type, spread), pick(type, spread)}),
        Spread::any);
}

void RandomCode::table_lookup() {
  const Type row = random_type(dice_.among(dtypes_));
  const int rows = dice_.one_in(4) ? dice_.between(1, 150) : dice_.between(1, 40);
  const std::vector<u64> bits = dice_.bits(row.scalar, std::size_t(rows) * row.width);
  const Spread spread = random_spread();
  const Value<u32> any_row(pick({DType::u32}, spread));
  const Value<u32> index = dice_.one_in(4) ? any_row : any_row % (rows + 2);
  offer(ir::lookup("table", row, bits, index.any(), {}), spread);
}

void RandomCode::function_call() {
  const std::array arguments = {pick_any_type(Spread::any), pick_any_type(Spread::uniform)};
  const auto begin = [&](std::span<const AnyValue> inputs) {
    RandomCode callee(dice_, dtypes_);
    callee.offer(inputs[0], Spread::any);
    callee.offer(inputs[1], Spread::uniform);
    callee.statements(dice_.between(2, 6));
    callee.offer(callee.checksum().any(), Spread::any);
    return callee;
  };
  const auto one_result = [&](std::span<const AnyValue> inputs) {
    RandomCode callee = begin(inputs);
    return callee.pick(random_type(dice_.among(dtypes_)));
  };
  const auto several_results = [&](std::span<const AnyValue> inputs) {
    RandomCode callee = begin(inputs);
    ir::Values results(dice_.between(2, 4));
    for (AnyValue& result : results) {
      result = callee.pick({dice_.among(dtypes_), dice_.between(1, 2)});
    }
    return results;
  };
  if (!dice_.adds(2)) {
    offer(ir::trace_call({.name = "function"}, arguments, one_result), Spread::any);
    return;
  }
  for (const AnyValue result :
       ir::trace_call_of_several({.name = "several"}, arguments, several_results)) {
    offer(result, Spread::any);
  }
}

/// CUDA computes a line of halves in pairs. A local keeps the line from being taken apart at once.
void RandomCode::half_arithmetic() {
  const Type type{dice_.one_in(2) ? DType::f16 : DType::bf16, 2 * dice_.between(1, 2)};
  // Lavapipe 22 takes exponential time to compile a long chain that a whole launch shares.
  AnyValue line = apply(Op::select, {(local_index() % 2 == 0).any(), pick(type), pick(type)});
  for (int left = dice_.between(0, 3); left > 0; --left) {
    const Op op = dice_.among(std::array{Op::add, Op::sub, Op::mul, Op::div});
    line = apply(op, {line, pick(dice_.one_in(3) ? Type{type.scalar} : type)});
  }
  locals_.push_back({ir::declare_local(line, "halves", {}), Spread::any});
  for (const AnyValue half : ir::elements_of(ir::read_local(locals_.back().handle, {}))) {
    mix_into_checksum(half);
  }
}

/// Few return, or what follows would hardly run.
void RandomCode::early_return() {
  const Value<bool> first = condition();
  if_(first && checksum() % 3 == 0, [&] {
    farewell_();
    return_();
  });
}

void RandomCode::new_local() {
  const Spread spread = random_spread();
  locals_.push_back({ir::declare_local(pick_any_type(spread), "", {}), spread});
}

void RandomCode::read_local() {
  if (!locals_.empty()) {
    const Local local = dice_.among(locals_);
    offer(ir::read_local(local.handle, {}), local.spread);
  }
}

void RandomCode::write_local() {
  if (locals_.empty()) {
    new_local();
  }
  const Local local = dice_.among(locals_);
  const Type type = local.handle.type();
  if (local.is_counter) {
    return;
  }
  if (is_integer(type.scalar) && dice_.one_in(2)) {
    const AnyValue step = pick(type, Spread::uniform);
    ir::write_local(local.handle, apply(Op::add, {ir::read_local(local.handle, {}), step}), {});
  } else {
    ir::write_local(local.handle, pick(type, local.spread), {});
  }
}

void RandomCode::branch() {
  const auto side = [&] {
    region(dice_.between(0, 4), [&] {
      // Some lanes leave from inside a branch, and the rest must go on alone.
      if (loop_depth_ > 0 && dice_.one_in(2)) {
        break_if(condition());
        mix_into_checksum(pick_any_type(Spread::any));
      }
      if (loop_depth_ > 0 && dice_.adds(5)) {
        continue_();
      } else if (loop_depth_ > 0 && dice_.one_in(4)) {
        break_();
      }
    });
  };
  // A constant condition would trace a break into the region around it.
  if (const Value<bool> taken = condition(); !taken.comptime()) {
    // Both sides may be empty, which if_ refuses and the back ends must still take.
    ir::Builder::current({}).add_if(taken.any(), side, side, {});
  }
}

void RandomCode::bounded_loop() {
  const Value<u32> turns = digest(scalar_from(pick_any_type(random_spread()))) % 4 + 1;
  const AnyValue counter = ir::declare_local(constant(DType::u32, 0), "turn", {});
  locals_.push_back({counter, Spread::uniform, true});
  ++loop_depth_;
  loop([&] {
    const Value<u32> turn(ir::read_local(counter, {}));
    break_if(turn >= turns);
    ir::write_local(counter, (turn + 1).any(), {});
    known_.push_back({turn.any(), Spread::uniform});
    region(dice_.between(2, 7));
    known_.pop_back();
  });
  --loop_depth_;
}

void RandomCode::stepped_loop() {
  const DType dtype = all_dtypes[dice_.between(1, 8)];
  const Spread spread = random_spread();
  const AnyValue begin = pick({dtype}, spread);
  const AnyValue step =
      dice_.one_in(3) ? pick({dtype}, spread) : constant(dtype, dice_.between(-3, 5));
  const AnyValue end = dice_.one_in(4) ? pick({dtype}, spread) : begin + step * dice_.between(1, 4);
  const Unroll unroll{dice_.between(1, 2)};
  Var<u32> turn(0, "turn");
  const auto body = [&](AnyValue index) {
    break_if(turn >= 4);
    turn += 1;
    known_.push_back({index, spread});
    mix_into_checksum(index);
    region(dice_.between(1, 3));
    known_.pop_back();
  };
  ++loop_depth_;
  ir::counted_loop(begin, end, step, unroll, body, {});
  --loop_depth_;
}

}  // namespace variate::test
