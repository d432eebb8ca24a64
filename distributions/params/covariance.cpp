#include "variate/distributions/params/covariance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "variate/distributions/params/converted_array.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate {
namespace {

/// A correlation this small is left out, so that no sum in a kernel can be subnormal.
constexpr double negligible = 0x1p-40;

/// A symmetric matrix, of which the lower triangle is stored.
class Matrix {
 public:
  explicit Matrix(u64 size) : size_(size), entries_(size * (size + 1) / 2) {}

  u64 size() const { return size_; }
  double& operator()(u64 row, u64 column) {
    return row < column ? lower_row(column)[row] : lower_row(row)[column];
  }
  std::span<double> lower_row(u64 row) { return {&entries_[row * (row + 1) / 2], row + 1}; }

 private:
  u64 size_;
  std::vector<double> entries_;
};

/// How much rounding error a correlation of that dtype may carry.
double tolerance_for(DType dtype) {
  if (is_narrow_float(dtype)) {
    return 0x1p-5;
  }
  return dtype == DType::f32 ? 1e-4 : 1e-6;
}

/// One matrix of the array.
class Covariance {
 public:
  Covariance(const Array& array, u64 start, std::string_view param_name)
      : array_(array), start_(start), size_(array.shape().back()), param_name_(param_name) {}

  const std::string& param_name() const { return param_name_; }
  DType dtype() const { return array_.dtype(); }
  u64 size() const { return size_; }

  /// The standard deviations. Dividing by them keeps the digits of variables that are small.
  std::vector<double> own_deviations() const {
    std::vector<double> deviations(size_);
    for (u64 k = 0; k < size_; ++k) {
      if (entry(k, k) < 0) {
        throw InputError(fmt::format("{} is a variance, so it must be 0 or more, not {}",
                                     name(k, k), entry(k, k)));
      }
      deviations[k] = std::sqrt(entry(k, k));
    }
    return deviations;
  }

  double greatest_variance() const {
    double greatest = 0;
    for (u64 k = 0; k < size_; ++k) {
      greatest = std::max(greatest, entry(k, k));
    }
    return greatest;
  }

  /// An estimate of the absolute rounding error of any entry.
  double rounding() const {
    const bool is_wide = dtype() == DType::f64;
    const double greatest = greatest_variance();
    double step = std::numeric_limits<double>::infinity();
    for (u64 k = 0; k < size_; ++k) {
      step = entry(k, k) == 0 ? step : std::min(step, lowest_bit(entry(k, k)));
    }
    const double relative = greatest * (is_wide ? 0x1p-30 : 0x1p-22);
    // A posterior covariance is a difference of larger matrices, so its variances are multiples of
    // their last bit. A coarser step than this more likely means round numbers.
    if (step > (is_wide ? 0x1p-42 : std::clamp(greatest * 0x1p-18, 0x1p-19, 0x1p-13))) {
      return relative;
    }
    // Solving for a posterior amplifies those errors, but they stay small beside any real variance.
    const double fewest = is_wide ? 0x1p16 : 0x1p6;
    const double most = is_wide ? 0x1p30 : 0x1p12;
    return std::max(relative, std::clamp(greatest * 0x1p-7, fewest * step, most * step));
  }

  /// Divides by those deviations, and checks the result to within `tolerance`.
  Matrix correlations(const std::vector<double>& deviations, double tolerance) const {
    Matrix matrix(size_);
    for (u64 i = 0; i < size_; ++i) {
      for (u64 j = 0; j <= i; ++j) {
        const double scale = deviations[i] * deviations[j];
        if (std::abs(entry(i, j) - entry(j, i)) > tolerance * scale) {
          throw InputError(fmt::format("{} must be symmetric, but {} is {} and {} is {}",
                                       param_name_, name(i, j), entry(i, j), name(j, i),
                                       entry(j, i)));
        }
        if (std::abs(entry(i, j)) > (1 + tolerance) * scale) {
          throw InputError(
              fmt::format("{} must be positive semidefinite, but {} = {} is larger than its two "
                          "standard deviations allow",
                          param_name_, name(i, j), entry(i, j)));
        }
        matrix(i, j) = scale == 0 ? 0 : entry(i, j) / scale;
      }
    }
    return matrix;
  }

 private:
  static double lowest_bit(double x) {
    int exponent = 0;
    const auto significand = static_cast<u64>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
    return std::ldexp(1.0, exponent - 53 + std::countr_zero(significand));
  }

  double entry(u64 row, u64 column) const {
    return static_cast<double>(array_[start_ + row * size_ + column]);
  }
  std::string name(u64 row, u64 column) const {
    return param_name_ + ir::subscript_text(array_.shape(), start_ + row * size_ + column);
  }

  const Array& array_;
  u64 start_;
  u64 size_;
  std::string param_name_;
};

u64 largest_diagonal(Matrix& matrix) {
  u64 largest = 0;
  for (u64 k = 1; k < matrix.size(); ++k) {
    largest = matrix(k, k) > matrix(largest, largest) ? k : largest;
  }
  return largest;
}

/// Whether only rounding error is left, which dividing by the pivot would amplify. No entry of a
/// semidefinite matrix exceeds the largest pivot, so one that is well above a small pivot is noise.
/// One that is about as large belongs to a duplicate of the pivot's variable.
bool is_noise(Matrix& rest, u64 pivot, double tolerance) {
  const double size = rest(pivot, pivot);
  for (u64 i = 0; size <= tolerance && i < rest.size(); ++i) {
    if (std::abs(rest(i, pivot)) > 1.25 * size) {
      return true;
    }
  }
  return size <= static_cast<double>(rest.size()) * 0x1p-50;
}

/// Cholesky's method with the largest pivot first, which is stable for a singular matrix too.
/// `rest` keeps what the factor does not explain. Each row of the result has room for one more.
std::vector<double> take_factor(Matrix& rest, double tolerance) {
  const u64 size = rest.size();
  std::vector<double> factor(size * (size + 1));
  std::vector<double> column(size);
  for (u64 step = 0; step < size; ++step) {
    runtime::Interruptible::poll();
    const u64 pivot = largest_diagonal(rest);
    if (is_noise(rest, pivot, tolerance)) {
      break;
    }
    const double root = std::sqrt(rest(pivot, pivot));
    for (u64 i = 0; i < size; ++i) {
      column[i] = std::abs(rest(i, pivot)) < negligible * root ? 0 : rest(i, pivot) / root;
      factor[i * (size + 1) + step] = column[i];
    }
    for (u64 i = 0; i < size; ++i) {
      if (const double own = column[i]; own != 0) {
        const std::span row = rest.lower_row(i);
        std::ranges::transform(row, column, row.begin(),
                               [own](double x, double other) { return x - own * other; });
      }
    }
  }
  return factor;
}

std::vector<double> factor_rows(const Covariance& covariance, const std::vector<double>& deviations,
                                double tolerance) {
  Matrix rest = covariance.correlations(deviations, tolerance);
  const u64 size = rest.size();
  std::vector<double> rows = take_factor(rest, tolerance);
  for (u64 i = 0; i < size; ++i) {
    for (const double left : rest.lower_row(i)) {
      if (!(std::abs(left) <= tolerance)) {
        throw InputError(
            covariance.param_name() +
            " must be positive semidefinite, but it has a negative eigenvalue; check its "
            "correlations, or add a little to its diagonal");
      }
    }
    rows[i * (size + 1) + size] = deviations[i];
  }
  return rows;
}

/// A variance that should be 0 is pure rounding error, and so are its correlations. So a matrix
/// that fails is retried at its overall scale, more strictly, as that can hide a small variable.
std::vector<double> factor_rows(const Covariance& covariance) {
  try {
    return factor_rows(covariance, covariance.own_deviations(), tolerance_for(covariance.dtype()));
  } catch (const InputError& error) {
    const double rounding = covariance.rounding();
    const double unit = std::max(covariance.greatest_variance(), rounding);
    if (unit == 0) {
      throw;
    }
    try {
      return factor_rows(covariance, std::vector(covariance.size(), std::sqrt(unit)),
                         rounding / unit);
    } catch (const InputError&) {
      throw InputError(error.what());
    }
  }
}

}  // namespace

Array covariance_factor(const Array& covariance, std::string_view param_name) {
  sampling::ConvertedArrays& kept = covariance.converted();
  const std::scoped_lock lock(kept.mutex);
  if (kept.factor) {
    return *kept.factor;
  }
  const u64 size = covariance.shape().back();
  std::vector<double> rows;
  for (u64 start = 0; start < covariance.size(); start += size * size) {
    std::ranges::copy(factor_rows(Covariance(covariance, start, param_name)),
                      std::back_inserter(rows));
  }
  return kept.factor.emplace(std::move(rows));
}

Array factor_tiles(const Array& covariance) {
  const u64 size = covariance.shape().back();
  const Array factor = covariance_factor(covariance);
  const auto row_of = [&](u64 entry) {
    return std::span(static_cast<const double*>(factor.data()) + entry * (size + 1), size + 1);
  };
  const FactorTiles tiles(size);
  // Each place's depth and entry. The places that pad the tiles have the entry `size`.
  std::vector<std::pair<u64, u64>> places(tiles.places, {0, size});
  for (u64 entry = 0; entry < size; ++entry) {
    u64 depth = size;
    while (depth > 0 && row_of(entry)[depth - 1] == 0) {
      --depth;
    }
    places[entry] = {depth, entry};
  }
  std::ranges::sort(places);
  std::vector<double> table(tiles.places * (FactorTiles::first_column + tiles.columns));
  for (u64 first = 0; first < tiles.places; first += tiles.width) {
    const std::span tile = std::span(places).subspan(first, tiles.width);
    const u64 depth = tile.back().first;
    std::ranges::sort(tile, {}, &std::pair<u64, u64>::second);
    for (u64 place = first; place < first + tiles.width; ++place) {
      const u64 entry = places[place].second;
      const auto cell = [&](u64 row) -> double& { return table[row * tiles.places + place]; };
      cell(FactorTiles::entry_row) = static_cast<double>(entry);
      cell(FactorTiles::depth_row) = static_cast<double>(depth);
      cell(FactorTiles::deviation_row) = entry < size ? row_of(entry).back() : 0;
      for (u64 column = 0; entry < size && column < depth; ++column) {
        cell(FactorTiles::first_column + column) = row_of(entry)[column];
      }
    }
  }
  return Array(std::move(table));
}

}  // namespace variate
