#pragma once

#include <functional>
#include <vector>

#include "variate/ir/front/any_array.hpp"

namespace variate::codegen {

/// What memory holds values of `dtype` in: itself if it has 32 bits, or else u32.
DType word_type(DType dtype);

/// As `ir::to_words` and `ir::from_words`, with words of that type.
std::vector<AnyValue> to_words(AnyValue scalar);
AnyValue from_words(DType dtype, std::span<const AnyValue> words);

/// A 64-bit atomic whose result is unused, as one on each half. It is one of add, and, or and xor.
void update_halves(Atomic atomic, AnyValue operand,
                   const std::function<AnyValue(int half, AnyValue word)>& update);

/// A buffer of any dtype, reached by 32-bit accesses alone. Its words may lie in several pages.
class WordArray {
 public:
  /// Each page but the last has `page_words`. The buffer starts `offset` elements into the first.
  WordArray(DType dtype, std::vector<AnyArray> pages, u32 page_words, Value<u32> offset);

  AnyValue load(Value<u64> index, int count) const;
  /// Changes part of a word by atomics, as another invocation may own the rest.
  void store(Value<u64> index, AnyValue value) const;
  /// For 64 bits it is `update_halves`, and yields 0.
  AnyValue update(Atomic atomic, Value<u64> index, std::span<const AnyValue> values) const;

 private:
  using Word = Value<u32>;

  Word first_word(Value<u64> index) const;
  /// The bits of its first word that lie below a narrow element.
  Word bits_below(Value<u64> index) const;
  std::vector<AnyValue> load_narrow(Value<u64> index, int count) const;
  void store_narrow(Value<u64> index, AnyValue value) const;

  void on_page(Word word, const std::function<void(const AnyArray&, Word)>& access) const;
  AnyValue from_page(Word word, const std::function<AnyValue(const AnyArray&, Word)>& access) const;
  AnyValue load_word(Word word) const;
  void store_word(Word word, AnyValue value) const;
  void store_bits(Word word, Word bits, Word mask) const;

  DType dtype_;
  std::vector<AnyArray> pages_;
  u32 page_words_;
  Word offset_;
};

}  // namespace variate::codegen
