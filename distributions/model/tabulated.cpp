#include "variate/distributions/model/tabulated.hpp"

#include <cmath>

#include "variate/distributions/params/float_limits.hpp"
#include "variate/distributions/params/table_format.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::sampling {
namespace {

/// Reads one value from a table. table_format.hpp explains the words.
template <class Real>
class Lookup {
 public:
  using Word = WordOf<Real>;

  Lookup(const Param& law, const Draws<Real>& draws)
      : draws_(draws), format_(draws.dtype()), table_(law.quantiles(draws.dtype())) {}

  Value<Real> value() const {
    // 16 bits stand for the middle of the words that start with them.
    const Value<Word> word = format_.own_bits == 16 ? (draws_[0] & 0xffff0000) | 0x8000 : draws_[0];
    const Value<Real> place =
        fma(abs(folded(word)), word_scale, TableFormat::key_bias).named("place");
    const Value<Word> key = bit_cast<Word>(place).named("key");

    const int bits_within = Float::mantissa_width - format_.cell_bits;
    const Value<u32> inward = cast<u32>(key >> bits_within) % (16 << format_.cell_bits);
    const Line<Word> cell(table_.cell(inward, cast<u32>(word >> (Float::width - 1))));
    const Value<Real> start = bit_cast<Real>(key & (~Word{0} << bits_within)).named("start");
    const Value<Real> offset = polynomial(cell.named("cell"), (place - start).named("t"));
    Var<Real> x(offset + bit_cast<Real>(table_.centre), "x");
    draws_.rarely(cell[format_.terms - 1] == ~Word{0}, [&] { x = from_pieces(cell, word, key); });
    return x;
  }

 private:
  using Float = ir::FloatFormat<Real>;

  static constexpr double word_scale =
      TableFormat::key_scale / (sizeof(Real) == 4 ? 0x1p32 : 0x1p64);

  static Value<Real> folded(Value<Word> word) {
    return cast<Real>(bit_cast<std::make_signed_t<Word>>(word));
  }

  static Value<Real> polynomial(const Line<Word>& terms, Value<Real> t) {
    Value<Real> sum = bit_cast<Real>(terms[terms.size() - 1]);
    for (int k = terms.size() - 2; k >= 0; --k) {
      sum = fma(sum, t, bit_cast<Real>(terms[k]));
    }
    return sum;
  }

  /// The word, with the further bits that a tail needs.
  Value<Real> finely_folded(Value<Word> word) const {
    if constexpr (std::same_as<Real, double>) {
      return folded(word | 1);
    } else {
      Value<u32> more =
          draws_.is_quasi() ? high_half(draws_.word64(0) << format_.own_bits) : draws_.word32(1);
      if (format_.own_bits == 16) {
        word = (word & 0xffff0000) | (more >> 16);
        more = more << 16;
      }
      const Value<i32> halves = cast<i32>(more >> (31 - TableFormat::extra_bits)) | 1;
      return fma(cast<float>(halves), std::ldexp(0.5, -TableFormat::extra_bits), folded(word));
    }
  }

  Value<Real> from_pieces(const Line<Word>& cell, Value<Word> word, Value<Word> rough_key) const {
    Var<Word> key(rough_key, "fine_key");
    if_(cell[TableFormat::is_tail] != 0, [&] {
      key = bit_cast<Word>(abs(finely_folded(word)) * word_scale) &
            (~Word{0} << TableFormat::dropped_tail_bits);
    });
    Var<u32> row(cast<u32>(cell[TableFormat::first_piece]), "row");
    Var<u32> count(cast<u32>(cell[TableFormat::piece_count]), "count");
    loop([&] {
      break_if(count <= 1);
      const Value<u32> half = (count / 2).named("half");
      const Line<Word> middle(table_.row(row + 2 * half));
      row = select(middle[TableFormat::first_key] <= key, row + 2 * half, row);
      count -= half;
    });
    const Line<Word> piece = Line<Word>(table_.row(row)).named("piece");
    const Line<Word> terms = Line<Word>(table_.row(row + 1)).named("terms");
    const Value<Real> base = bit_cast<Real>(piece[TableFormat::base]).named("base");
    const Value<Real> limit = bit_cast<Real>(piece[TableFormat::limit]).named("limit");
    const Value<Real> t =
        bit_cast<Real>((key - piece[TableFormat::first_key]) | Float::encode(1)) - 1;
    const Value<Real> x =
        fma(polynomial(terms, t.named("t")), bit_cast<Real>(piece[TableFormat::scale]), base);
    return min(max(flush_tiny(x), min(base, limit)), max(base, limit));
  }

  const Draws<Real>& draws_;
  TableFormat format_;
  QuantileTable table_;
};

struct Tabulated {
  Param law;

  static Description describe() {
    return {.name = "table",
            .params = {{"law", &Tabulated::law, range::law, "what is sampled"}},
            .summary = "any law, by a table of its quantiles",
            .support = "that of the law",
            .method = "the inverse CDF of one word, from a table of polynomials",
            .own_bits = bits_of,
            .may_branch_often = true};
  }

  void check(DType dtype) const { law.law()->table(dtype); }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return Lookup<Real>(law, draws).value();
  }
};

}  // namespace

const Family& tabulated_family() {
  static const Family& family = *[] {
    auto* made = new Family(erasure::make_family<Tabulated>());
    made->is_built_in = true;
    return made;
  }();
  return family;
}

}  // namespace variate::sampling
