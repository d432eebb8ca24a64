#include "variate/codegen/legalize/emulation/word_array.hpp"

#include "variate/ir/front/control.hpp"
#include "variate/ir/front/values.hpp"

namespace variate::codegen {
namespace {

using Word = Value<u32>;

/// Word k of `words`, after they all have moved up by `shift` bits, which is below 32.
Word shifted_up(const std::vector<Word>& words, std::size_t k, Word shift) {
  const Word own = k < words.size() ? words[k] << shift : Word(0);
  return k == 0 ? own : own | ((words[k - 1] >> 1) >> (31 - shift));
}

}  // namespace

DType word_type(DType dtype) {
  return size_of(dtype) == 4 ? dtype : DType::u32;
}

std::vector<AnyValue> to_words(AnyValue scalar) {
  if (size_of(scalar.type().scalar) == 4) {
    return {scalar};
  }
  std::vector<AnyValue> words;
  std::ranges::transform(ir::to_words(scalar), std::back_inserter(words), &Word::any);
  return words;
}

AnyValue from_words(DType dtype, std::span<const AnyValue> words) {
  return size_of(dtype) == 4 ? words[0]
                             : ir::from_words(dtype, std::vector<Word>(words.begin(), words.end()));
}

void update_halves(Atomic atomic, AnyValue operand,
                   const std::function<AnyValue(int half, AnyValue word)>& update) {
  const std::vector<AnyValue> words = to_words(operand);
  const AnyValue old = update(0, words[0]);
  update(1, atomic == Atomic::add ? words[1] + cast<u32>(old + words[0] < old) : words[1]);
}

WordArray::WordArray(DType dtype, std::vector<AnyArray> pages, u32 page_words, Word offset)
    : dtype_(dtype), pages_(std::move(pages)), page_words_(page_words), offset_(offset) {}

AnyValue WordArray::load(Value<u64> index, int count) const {
  if (size_of(dtype_) < 4) {
    return ir::make_line(load_narrow(index, count), {});
  }
  const Word first = first_word(index);
  const int words_each = size_of(dtype_) / 4;
  std::vector<AnyValue> elements(count);
  for (int k = 0; k < count; ++k) {
    std::vector<AnyValue> words(words_each);
    for (int part = 0; part < words_each; ++part) {
      words[part] = load_word(first + (k * words_each + part));
    }
    elements[k] = from_words(dtype_, words);
  }
  return ir::make_line(elements, {});
}

void WordArray::store(Value<u64> index, AnyValue value) const {
  if (size_of(dtype_) < 4) {
    store_narrow(index, value);
    return;
  }
  const Word first = first_word(index);
  int place = 0;
  for (int k = 0; k < value.type().width; ++k) {
    for (const AnyValue word : to_words(ir::extract(value, k, {}))) {
      store_word(first + place++, word);
    }
  }
}

AnyValue WordArray::update(Atomic atomic, Value<u64> index,
                           std::span<const AnyValue> values) const {
  const auto update_word = [&](int half, AnyValue word) {
    return from_page(first_word(index) + half, [&](const AnyArray& page, Word place) {
      return values.size() == 1 ? page.update(atomic, place, {word})
                                : page.update(atomic, place, {word, values[1]});
    });
  };
  if (size_of(dtype_) == 4) {
    return update_word(0, values[0]);
  }
  update_halves(atomic, values[0], update_word);
  return ir::constant(dtype_, 0, {});
}

Word WordArray::first_word(Value<u64> index) const {
  const int size = size_of(dtype_);
  if (size >= 4) {
    return (cast<u32>(index) + offset_) * (size / 4);
  }
  return cast<u32>((index + cast<u64>(offset_)) / (4 / size)).named("word");
}

Word WordArray::bits_below(Value<u64> index) const {
  const int size = size_of(dtype_);
  return ((cast<u32>(index) + offset_) % (4 / size) * (8 * size)).named("shift");
}

std::vector<AnyValue> WordArray::load_narrow(Value<u64> index, int count) const {
  const int bits = 8 * size_of(dtype_);
  const Word first = first_word(index);
  const Word shift = bits_below(index);
  // A line that starts late in a word ends in one more, and no other may be read.
  const Word last = first + (shift + (count * bits - 1)) / 32;
  const int whole_words = (count * bits + 31) / 32;
  std::vector<Word> words;
  words.reserve(whole_words + 1);
  for (int k = 0; k < whole_words; ++k) {
    words.emplace_back(load_word(first + k));
  }
  words.push_back(count == 1 ? Word(0) : Word(load_word(last)));

  std::vector<AnyValue> elements(count);
  for (int k = 0; k < count; ++k) {
    const int place = k * bits / 32;
    const Word aligned = (words[place] >> shift) | ((words[place + 1] << 1) << (31 - shift));
    elements[k] = from_words(dtype_, std::array{(aligned >> (k * bits % 32)).any()});
  }
  return elements;
}

void WordArray::store_narrow(Value<u64> index, AnyValue value) const {
  const int bits = 8 * size_of(dtype_);
  const int count = value.type().width;
  std::vector<Word> words((count * bits + 31) / 32, 0);
  std::vector<Word> masks = words;
  for (int k = 0; k < count; ++k) {
    const int place = k * bits / 32;
    const Word element(to_words(ir::extract(value, k, {}))[0]);
    words[place] = words[place] | (element << (k * bits % 32));
    masks[place] = masks[place] | (((1U << bits) - 1) << (k * bits % 32));
  }

  const Word first = first_word(index);
  const Word shift = bits_below(index);
  const std::size_t covered = count * bits / 32;
  const auto store_aligned = [&] {
    for (std::size_t k = 0; k < words.size(); ++k) {
      store_bits(first + k, words[k], masks[k]);
    }
  };
  const auto store_shifted = [&] {
    for (std::size_t k = 0; k < words.size() + (count == 1 ? 0 : 1); ++k) {
      const Word mask = k > 0 && k < covered ? Word(~0U) : shifted_up(masks, k, shift);
      if_(k < words.size() ? Value<bool>(true) : mask != 0,
          [&] { store_bits(first + k, shifted_up(words, k, shift), mask); });
    }
  };
  if_(covered > 0 ? shift == 0 : Value<bool>(false), store_aligned, store_shifted);
}

void WordArray::on_page(Word word, const std::function<void(const AnyArray&, Word)>& access) const {
  if (pages_.size() == 1) {
    access(pages_[0], word);
    return;
  }
  const Word page = (word / page_words_).named("page");
  const Word place = (word % page_words_).named("place");
  for (std::size_t k = 0; k < pages_.size(); ++k) {
    if_(page == k, [&] { access(pages_[k], place); });
  }
}

AnyValue WordArray::from_page(Word word,
                              const std::function<AnyValue(const AnyArray&, Word)>& access) const {
  if (pages_.size() == 1) {
    return access(pages_[0], word);
  }
  const AnyValue found = ir::declare_local(ir::constant(word_type(dtype_), 0, {}), "found", {});
  on_page(word, [&](const AnyArray& page, Word place) {
    ir::write_local(found, access(page, place), {});
  });
  return ir::read_local(found, {});
}

AnyValue WordArray::load_word(Word word) const {
  return from_page(word, [](const AnyArray& page, Word place) { return page.load(place); });
}

void WordArray::store_word(Word word, AnyValue value) const {
  on_page(word, [&](const AnyArray& page, Word place) { page.store(place, value); });
}

void WordArray::store_bits(Word word, Word bits, Word mask) const {
  if (mask.comptime() == ~0U) {
    store_word(word, bits.any());
    return;
  }
  on_page(word, [&](const AnyArray& page, Word place) {
    page.update(Atomic::bit_and, place, {(~mask).any()});
    page.update(Atomic::bit_or, place, {bits.any()});
  });
}

}  // namespace variate::codegen
