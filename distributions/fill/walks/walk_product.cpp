// A multivariate normal as a product of matrices. A workgroup makes one tile of samples by entries.
// It draws their normals into shared memory a few columns at a time, and stops at the column from
// which the tile's part of the factor is 0. Each sum still adds its products from the left.

#include "variate/distributions/fill/walks/walk_vectors.hpp"
#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/samplers/real/normal.hpp"
#include "variate/distributions/samplers/vector/multivariate_normal.hpp"

namespace variate::sampling {
namespace {

/// An invocation keeps `own_samples` by `own_entries` sums. Those that share samples form a band.
struct ProductShape {
  int entries;
  int own_entries;
  int bands;
  int own_samples;
  /// The columns that are drawn at once.
  int columns;

  int band_size() const { return entries / own_entries; }
  int workgroup_size() const { return bands * band_size(); }
  int samples() const { return bands * own_samples; }
  /// With one band no two invocations read the same part of the factor, and stores are contiguous.
  bool uses_staging() const { return bands > 1; }
};

ProductShape shape_for(const VectorFill& fill) {
  const int width = fill.signature.special.width;
  const bool is_wide = real_for(fill.dtype) == DType::f64;
  if (fill.signature.special.has_few_samples) {
    return {width, 1, 1, 1, 4 * width};
  }
  if (fill.is_gpu()) {
    return {width, width > 32 ? 8 : 4, 16, is_wide ? 4 : 8, FactorTiles::column_multiple};
  }
  const int samples = is_wide && width > 32 ? 4 : 8;
  return {width, 1, 1, samples, 4 * width / samples};
}

template <class Real>
class Product {
 public:
  Product(const VectorKernel& kernel, const ProductShape& shape)
      : kernel_(kernel),
        shape_(shape),
        table_(
            kernel.arguments()
                .converted_each("factor", {1, {Conversion::Kind::factor_tiles, dtype_of<Real>()}})
                .with_aligned_lines()),
        normals_("normals", shape.samples() * shape.columns) {
    const Divisor tiles(kernel.arguments(), "tiles", tiles_of);
    const auto [group, from_last] = tiles.divide(workgroup_index());
    places_ = tiles.number() * shape.entries;
    first_sample_ = (group * shape.samples()).named("first_sample");
    // The deepest tiles start first.
    first_place_ = ((tiles.number() - 1 - from_last) * shape.entries).named("first_place");
    if (shape.uses_staging()) {
      staged_.emplace("staged", shape.columns * shape.entries);
    }
    for (int k = 0; k < shape.own_samples; ++k) {
      sums_.emplace_back(
          Line<Real>::generate(shape.own_entries, [](int /*entry*/) { return Value<Real>(0); }),
          "sums");
    }
  }

  static u64 tiles_of(const Launch& at) {
    const FactorTiles layout(at.box.entries);
    return layout.places / layout.width;
  }

  void multiply() {
    const Value<u32> depth = cast<u32>(cell(FactorTiles::depth_row, 0)).named("depth");
    for_<u32>(0, depth, shape_.columns, [&](Value<u32> first) {
      if (staged_) {
        stage_factor(first);
      }
      draw_normals(first, depth);
      barrier();
      const Value<u32> count = staged_ ? shape_.columns : min(depth - first, shape_.columns);
      for_<u32>(0, (count + 3) / 4, Unroll{staged_ ? 4 : 1},
                [&](Value<u32> quad) { add_four_columns(first, 4 * quad); });
      barrier();
    });
  }

  void store() const {
    // An invocation stores one entry of several samples, so that neighbours store side by side.
    const Value<u32> place = local_index() % shape_.entries;
    const Value<u32> entry = cast<u32>(cell(FactorTiles::entry_row, place)).named("entry");
    const Value<Real> deviation = cell(FactorTiles::deviation_row, place);
    const auto store_sum = [&](Value<u32> sample, Value<Real> sum) {
      if_(sample < kernel_.samples() && entry < kernel_.entries(), [&] {
        const KernelRow row(kernel_, sample);
        erasure::with<MultivariateNormal>(row.params()).store_entry(row, entry, sum, deviation);
      });
    };
    for (int k = 0; k < shape_.own_samples; ++k) {
      const Line<Real> sums = sums_[k];
      if (!staged_) {
        store_sum(first_sample_ + k, sums[0]);
        continue;
      }
      for (int own = 0; own < shape_.own_entries; ++own) {
        (*staged_)[band() * shape_.entries + place_of(own)] = sums[own];
      }
      barrier();
      for_<u32>(local_index() / shape_.entries, shape_.bands,
                shape_.workgroup_size() / shape_.entries, [&](Value<u32> band) {
                  store_sum(first_sample_ + band * shape_.own_samples + k,
                            (*staged_)[band * shape_.entries + place]);
                });
      barrier();
    }
  }

 private:
  Value<u32> band() const { return shape_.bands > 1 ? local_index() / shape_.band_size() : 0; }

  /// The place in the tile of one of this invocation's entries. They come in lines of four.
  Value<u32> place_of(int own) const {
    const int line = std::min(shape_.own_entries, 4);
    return local_index() % shape_.band_size() * line +
           (own / line * line * shape_.band_size() + own % line);
  }

  Value<u64> cell_index(Value<u32> row, Value<u32> place) const {
    return cast<u64>(row * places_ + first_place_) + cast<u64>(place);
  }

  Value<Real> cell(Value<u32> row, Value<u32> place) const {
    return Value<Real>(table_.load(cell_index(row, place)));
  }

  void stage_factor(Value<u32> first) const {
    for (int start = 0; start < shape_.columns * shape_.entries;
         start += 4 * shape_.workgroup_size()) {
      const Value<u32> slot = start + 4 * local_index();
      const Value<u32> row = FactorTiles::first_column + first + slot / shape_.entries;
      staged_->store_line(slot, Line<Real>(table_.load(cell_index(row, slot % shape_.entries), 4)));
    }
  }

  /// Columns past the last get other normals, which the factor's zeros cancel.
  void draw_normals(Value<u32> first, Value<u32> depth) const {
    const int quads = shape_.columns / 4;
    for (int start = 0; start < shape_.samples() * quads; start += shape_.workgroup_size()) {
      const Value<u32> item = start + local_index();
      const KernelRow row(kernel_, min(first_sample_ + item / quads, kernel_.samples() - 1));
      const Value<u32> quad = min(first / 4 + item % quads, (depth - 1) / 4);
      normals_.store_line(4 * item, row.draw_four<Real>(Normal{}, quad));
    }
  }

  void add_four_columns(Value<u32> first, Value<u32> column) {
    std::vector<Line<Real>> normals;
    normals.reserve(shape_.own_samples);
    for (int k = 0; k < shape_.own_samples; ++k) {
      normals.push_back(
          normals_.load_line((band() * shape_.own_samples + k) * shape_.columns + column, 4));
    }
    for (int j = 0; j < 4; ++j) {
      const Line<Real> factor =
          Line<Real>::generate(shape_.own_entries, [&](int own) -> Value<Real> {
            if (staged_) {
              return (*staged_)[(column + j) * shape_.entries + place_of(own)];
            }
            return cell(FactorTiles::first_column + first + column + j, place_of(own));
          });
      for (int k = 0; k < shape_.own_samples; ++k) {
        sums_[k] = fma(factor, normals[k][j], sums_[k].read());
      }
    }
  }

  const VectorKernel& kernel_;
  ProductShape shape_;
  AnyArray table_;
  /// By sample, and then by column.
  Shared<Real> normals_;
  /// Some columns of the factor, and at the end a row of sums from each band.
  std::optional<Shared<Real>> staged_;
  Value<u32> places_;
  Value<u32> first_sample_;
  Value<u32> first_place_;
  std::vector<Var<Line<Real>>> sums_;
};

template <class Real>
Schedule trace(const VectorKernel& kernel) {
  const ProductShape shape = shape_for(kernel.fill());
  Product<Real> product(kernel, shape);
  product.multiply();
  product.store();
  return {[shape](const Launch& at) {
    return ((at.box.count() - 1) / shape.samples() + 1) * Product<Real>::tiles_of(at) *
           shape.workgroup_size();
  }};
}

}  // namespace

Plan plan_product(const VectorFill& fill) {
  Plan plan = fill.empty_plan();
  VectorKernel::add_step(plan, fill, shape_for(fill).workgroup_size(),
                         real_for(fill.dtype) == DType::f64 ? trace<double> : trace<float>);
  return plan;
}

}  // namespace variate::sampling
