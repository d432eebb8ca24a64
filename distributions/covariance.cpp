#include "variate/distributions/covariance.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/ir/error.hpp"

namespace variate {
namespace {

/// A correlation this small is left out, so that no sum in a kernel can be subnormal.
constexpr double negligible = 0x1p-40;

class Matrix {
 public:
  explicit Matrix(u64 size) : size_(size), entries_(size * size) {}

  u64 size() const { return size_; }
  double& operator()(u64 row, u64 column) { return entries_[row * size_ + column]; }

 private:
  u64 size_;
  std::vector<double> entries_;
};

/// How far a correlation may be off by the rounding of whatever made it.
double tolerance_for(DType dtype) {
  if (is_half(dtype)) {
    return 0x1p-5;
  }
  return dtype == DType::f32 ? 1e-4 : 1e-6;
}

/// One matrix of the array.
class Covariance {
 public:
  Covariance(const Array& array, u64 start)
      : array_(array), start_(start), size_(array.shape().back()), deviations_(size_) {
    for (u64 k = 0; k < size_; ++k) {
      if (entry(k, k) < 0) {
        throw InputError(fmt::format("{} is a variance, so it must be 0 or more, not {}",
                                     name(k, k), entry(k, k)));
      }
      deviations_[k] = std::sqrt(entry(k, k));
    }
  }

  double deviation(u64 k) const { return deviations_[k]; }

  Matrix correlations() const {
    const double tolerance = tolerance_for(array_.dtype());
    Matrix matrix(size_);
    for (u64 i = 0; i < size_; ++i) {
      for (u64 j = 0; j <= i; ++j) {
        const double scale = deviation(i) * deviation(j);
        if (std::abs(entry(i, j) - entry(j, i)) > tolerance * scale) {
          throw InputError(fmt::format("cov must be symmetric, but {} is {} and {} is {}",
                                       name(i, j), entry(i, j), name(j, i), entry(j, i)));
        }
        if (std::abs(entry(i, j)) > (1 + tolerance) * scale) {
          throw InputError(
              fmt::format("cov must be positive semidefinite, but {} = {} is larger than its two "
                          "standard deviations allow",
                          name(i, j), entry(i, j)));
        }
        matrix(i, j) = matrix(j, i) = scale == 0 ? 0 : entry(i, j) / scale;
      }
    }
    return matrix;
  }

 private:
  double entry(u64 row, u64 column) const {
    return static_cast<double>(array_[start_ + row * size_ + column]);
  }
  std::string name(u64 row, u64 column) const {
    return "cov" + ir::subscript_text(array_.shape(), start_ + row * size_ + column);
  }

  const Array& array_;
  u64 start_;
  u64 size_;
  std::vector<double> deviations_;
};

u64 largest_diagonal(Matrix& matrix) {
  u64 largest = 0;
  for (u64 k = 1; k < matrix.size(); ++k) {
    largest = matrix(k, k) > matrix(largest, largest) ? k : largest;
  }
  return largest;
}

/// In a semidefinite matrix no entry is larger than the largest pivot. Where a small one is well
/// beyond it, only rounding is left, which dividing by that pivot would blow up. One that is about
/// as large belongs to a variable that repeats the pivot's.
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
/// `rest` keeps what the factor does not explain.
Matrix take_factor(Matrix& rest, double tolerance) {
  const u64 size = rest.size();
  Matrix factor(size);
  std::vector<double> column(size);
  for (u64 step = 0; step < size; ++step) {
    const u64 pivot = largest_diagonal(rest);
    if (is_noise(rest, pivot, tolerance)) {
      break;
    }
    const double root = std::sqrt(rest(pivot, pivot));
    for (u64 i = 0; i < size; ++i) {
      column[i] = std::abs(rest(i, pivot)) < negligible * root ? 0 : rest(i, pivot) / root;
      factor(i, step) = column[i];
    }
    for (u64 i = 0; i < size; ++i) {
      for (u64 j = 0; column[i] != 0 && j < size; ++j) {
        rest(i, j) -= column[i] * column[j];
      }
    }
  }
  return factor;
}

void append_factor(const Covariance& covariance, DType dtype, std::vector<double>& rows) {
  Matrix rest = covariance.correlations();
  const u64 size = rest.size();
  Matrix factor = take_factor(rest, tolerance_for(dtype));
  for (u64 i = 0; i < size; ++i) {
    for (u64 j = 0; j < size; ++j) {
      if (!(std::abs(rest(i, j)) <= tolerance_for(dtype))) {
        throw InputError(
            "cov must be positive semidefinite, but it has a negative eigenvalue; check its "
            "correlations, or add a little to its diagonal");
      }
      rows.push_back(factor(i, j));
    }
    rows.push_back(covariance.deviation(i));
  }
}

}  // namespace

Array covariance_factor(const Array& covariance) {
  const u64 size = covariance.shape().back();
  std::vector<double> rows;
  for (u64 start = 0; start < covariance.size(); start += size * size) {
    append_factor(Covariance(covariance, start), covariance.dtype(), rows);
  }
  return Array(std::move(rows));
}

}  // namespace variate
