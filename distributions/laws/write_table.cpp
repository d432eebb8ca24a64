#include "variate/distributions/laws/write_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "variate/distributions/params/table_format.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::sampling {
namespace {

template <class Real>
using Row = std::array<ir::BitsOf<Real>, sizeof(Real)>;

template <class Real>
ir::BitsOf<Real> word_of(double x) {
  // Adding 0 turns a -0 into 0.
  return std::bit_cast<ir::BitsOf<Real>>(static_cast<Real>(x) + 0);
}

/// Writes the two sides' arcs as rows, in the arithmetic of the kernel that will read them.
template <class Real>
class Writer {
 public:
  Writer(const TableFormat& format, Real centre, Real median)
      : centre_(centre), median_(median), rows_(format.cells() + 1) {
    rows_[format.centre_row()][0] = word_of<Real>(centre);
  }

  /// Goes from the median outward, so that each row can be kept from passing the one before.
  void add(const FittedSide& side, bool is_upper) {
    sign_ = is_upper ? -1 : 1;
    ceiling_ = sign_ * median_;
    least_ = side.least;
    for (std::size_t cell = side.tail_cells + side.cells.size(); cell-- > side.tail_cells;) {
      const std::vector<Arc>& arcs = side.cells[cell - side.tail_cells];
      const std::optional<Row<Real>> row = arcs.size() == 1 ? as_cell(arcs[0]) : std::nullopt;
      const Row<Real> written = row ? *row : as_pieces(arcs, false);
      rows_[2 * cell + (is_upper ? 1 : 0)] = written;
    }
    const Row<Real> tail = as_pieces(side.tail, true);
    for (std::size_t cell = 0; cell < side.tail_cells; ++cell) {
      rows_[2 * cell + (is_upper ? 1 : 0)] = tail;
    }
  }

  /// The probability that a value needs a piece.
  double searched_share() const { return searched_share_; }

  Array words() const {
    std::vector<ir::BitsOf<Real>> all;
    for (const Row<Real>& row : rows_) {
      std::ranges::copy(row, std::back_inserter(all));
    }
    return Array(std::move(all));
  }

 private:
  using Format = ir::FloatFormat<Real>;
  using Terms = std::array<Real, sizeof(Real)>;

  /// The terms of (the arc - base) / scale, for an argument that is `reach` at the last key.
  static Terms terms_of(const Arc& arc, Real base, double scale, double reach) {
    const std::vector<double>& exact = arc.rise.coefficients;
    const double offset = (arc.start - base) / scale;
    Terms terms = {static_cast<Real>(offset)};
    double power = 1;
    for (std::size_t k = 1; k < exact.size(); ++k) {
      power *= reach;
      // The slope makes up for the rounding of the first term, so that neighbours meet.
      terms[k] = static_cast<Real>((exact[k] / scale + (k == 1 ? offset - terms[0] : 0)) / power);
    }
    for (Real& term : terms) {
      term = std::abs(term) < std::numeric_limits<Real>::min() ? 0 : term;
    }
    return terms;
  }

  static Real value_at(const Terms& terms, Real t) {
    Real sum = 0;
    for (const Real term : std::views::reverse(terms)) {
      sum = std::fma(sum, t, term);
    }
    return sum;
  }

  /// A fraction of the distance from x to the next float, and never 0.
  static double last_step(Real x) {
    return std::max<double>(std::abs(x) * std::numeric_limits<Real>::epsilon() / 16,
                            std::numeric_limits<Real>::min());
  }

  Row<Real> row_of(const Terms& terms) const {
    Row<Real> row;
    std::ranges::transform(terms, row.begin(), [&](Real x) { return word_of<Real>(sign_ * x); });
    return row;
  }

  std::optional<Row<Real>> as_cell(const Arc& arc) {
    const Real centre = sign_ * centre_;
    const Real reach = ir::from_bits<Real>(arc.last_key) - ir::from_bits<Real>(arc.first_key);
    Terms terms = terms_of(arc, centre, 1, reach);
    // Rounding may carry the last value just past the next arc's first.
    double room = arc.room;
    for (double step = last_step(centre + value_at(terms, reach));
         centre + value_at(terms, reach) > ceiling_ && step <= room; step *= 2) {
      terms[1] -= static_cast<Real>(step / reach);
      room -= step;
    }
    const Real last = centre + value_at(terms, reach);
    const Real first = centre + terms[0];
    // An offset that is larger than the value is rounded more coarsely than that.
    if (std::abs(terms[0]) > std::abs(first)) {
      room -= std::abs(terms[0]) * std::numeric_limits<Real>::epsilon() / 2;
    }
    // Outside this range, a step of the kernel might be subnormal or overflow.
    const auto is_moderate = [](Real x) {
      return std::abs(x) >
                 std::numeric_limits<Real>::min() * (sizeof(Real) == 4 ? 0x1p56 : 0x1p160) &&
             std::abs(x) < std::numeric_limits<Real>::max() * 0x1p-20;
    };
    const bool is_accurate =
        arc.is_level() ? first == static_cast<Real>(arc.start)
                       : is_moderate(terms[1]) && std::abs(arc.start - centre - terms[0]) <= room;
    if (!is_accurate || !std::isfinite(last) || last > ceiling_ || first < least_) {
      return std::nullopt;
    }
    ceiling_ = first;
    return row_of(terms);
  }

  /// Appends the pieces, and returns the cell that names them.
  Row<Real> as_pieces(const std::vector<Arc>& arcs, bool is_tail) {
    Row<Real> cell = {};
    cell[TableFormat::first_piece] = rows_.size();
    cell[TableFormat::piece_count] = arcs.size();
    cell[TableFormat::is_tail] = is_tail ? 1 : 0;
    cell.back() = ~ir::BitsOf<Real>{0};
    rows_.resize(rows_.size() + 2 * arcs.size());
    auto row = rows_.end();
    for (const Arc& arc : std::views::reverse(arcs)) {
      const Real base = std::min(static_cast<Real>(arc.start), ceiling_);
      const double rise = std::clamp<double>(arc.rise(1), std::numeric_limits<Real>::min(),
                                             std::numeric_limits<Real>::max());
      const double scale = std::ldexp(1.0, std::ilogb(rise));
      const bool is_level = arc.is_level() || base == ceiling_;
      const double reach =
          std::ldexp(static_cast<double>(arc.last_key - arc.first_key), -Format::mantissa_width);
      *--row = row_of(is_level ? Terms() : terms_of(arc, base, scale, reach));
      Row<Real>& fields = *--row;
      fields[TableFormat::first_key] = arc.first_key;
      fields[TableFormat::base] = word_of<Real>(sign_ * base);
      fields[TableFormat::scale] = word_of<Real>(scale);
      fields[TableFormat::limit] = word_of<Real>(sign_ * (is_level ? base : ceiling_));
      ceiling_ = base;
      searched_share_ += arc.share;
    }
    return cell;
  }

  Real centre_;
  Real median_;
  std::vector<Row<Real>> rows_;
  double searched_share_ = 0;
  // Of the side that is being written. The upper one is mirrored, so that values rise with keys.
  Real sign_ = 1;
  Real ceiling_ = 0;
  double least_ = 0;
};

template <class Real>
Array write_sides(const std::array<FittedSide, 2>& sides, DType dtype) {
  const auto median = static_cast<Real>(sides[0].median);
  const auto written_around = [&](Real centre) {
    Writer<Real> writer(TableFormat(dtype), centre, median);
    writer.add(sides[0], false);
    writer.add(sides[1], true);
    return writer;
  };
  // A peak far from 0 needs its offsets from the median, whose coefficients have more digits left.
  const Writer<Real> plain = written_around(0);
  if (plain.searched_share() < 0x1p-14 || !std::isfinite(median) ||
      std::abs(median) < std::numeric_limits<Real>::min() * 0x1p56) {
    return plain.words();
  }
  const Writer<Real> centred = written_around(median);
  return (centred.searched_share() < plain.searched_share() / 2 ? centred : plain).words();
}

}  // namespace

Array write_table(const Quantiles& quantiles, DType dtype) {
  const std::array sides = {fit_side(quantiles, dtype, false), fit_side(quantiles, dtype, true)};
  return dtype == DType::f64 ? write_sides<double>(sides, dtype) : write_sides<float>(sides, dtype);
}

}  // namespace variate::sampling
