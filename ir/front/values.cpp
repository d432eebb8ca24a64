#include "variate/ir/front/values.hpp"

namespace variate::ir {

Locals::Locals(Values initial) : locals_(std::move(initial)) {
  for (AnyValue& local : locals_) {
    local = declare_local(local, "", SourceLine::here());
  }
}

Values Locals::read() const {
  Values values = locals_;
  for (AnyValue& value : values) {
    value = read_local(value, SourceLine::here());
  }
  return values;
}

void Locals::write(const Values& values) const {
  for (std::size_t k = 0; k < locals_.size(); ++k) {
    write(k, values[k]);
  }
}

void Locals::write(std::size_t number, AnyValue value) const {
  write_local(locals_[number], value, SourceLine::here());
}

Values choose(Value<bool> condition, const Values& if_true, const Values& if_false) {
  Values chosen = if_true;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    chosen[k] = select(condition, if_true[k], if_false[k]);
  }
  return chosen;
}

Values combine_in_pairs(std::vector<Values> items, const Combine& combine) {
  for (std::size_t width = 1; width < items.size(); width *= 2) {
    for (std::size_t left = 0; left + width < items.size(); left += 2 * width) {
      items[left] = combine(items[left], items[left + width]);
    }
  }
  return items.front();
}

Values map_words(const Values& values, const std::function<Value<u32>(Value<u32>)>& change) {
  Values results = values;
  for (AnyValue& line : results) {
    Values scalars = elements_of(line);
    for (AnyValue& scalar : scalars) {
      std::vector<Value<u32>> words = to_words(scalar);
      for (Value<u32>& word : words) {
        word = change(word);
      }
      scalar = from_words(scalar.type().scalar, words);
    }
    line = variate::make_line(scalars);
  }
  return results;
}

std::vector<Value<u32>> to_words(AnyValue scalar) {
  const DType dtype = scalar.type().scalar;
  const AnyValue bits = dtype == DType::boolean ? scalar : bit_cast(unsigned_like(dtype), scalar);
  if (size_of(dtype) == 8) {
    return {cast<u32>(bits), cast<u32>(bits >> 32)};
  }
  return {cast<u32>(bits)};
}

AnyValue from_words(DType dtype, std::span<const Value<u32>> words) {
  switch (bits_of(dtype)) {
    case 1: return ((words[0] & 1) != 0).any();
    case 64: return bit_cast(dtype, cast<u64>(words[0]) | (cast<u64>(words[1]) << 32));
    default: return bit_cast(dtype, cast(unsigned_like(dtype), words[0]));
  }
}

Values elements_of(AnyValue line) {
  Values scalars(line.type().width);
  for (int k = 0; k < line.type().width; ++k) {
    scalars[k] = extract(line, k, SourceLine::here());
  }
  return scalars;
}

}  // namespace variate::ir
