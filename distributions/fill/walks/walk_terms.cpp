// A Dirichlet in three kernels, so that each term is drawn once and by an invocation of its own.

#include "variate/distributions/fill/walks/walk_vectors.hpp"
#include "variate/distributions/samplers/vector/dirichlet.hpp"

namespace variate::sampling {
namespace {

/// How many terms an invocation loads before it adds the first, to hide the memory's latency.
constexpr int loads_in_flight = 8;

/// A scratch buffer of terms or totals. A negative value stands for the bits of a row's problems.
template <class Real>
class Pairs {
 public:
  Pairs(const VectorKernel& kernel, std::size_t number, Access access)
      : array_(kernel.arguments()
                   .buffer(number == 0 ? "terms" : "totals", dtype_of<Real>(), access,
                           [number](const Launch& at) { return at.scratch[number]; })
                   .with_aligned_lines()) {}

  void store(const KernelRow& row, Value<u64> place, const Line<Real>& pair) const {
    const Value<u32> problems = row.problems();
    array_.store(2 * place,
                 Line<Real>{select(problems == 0, pair[0], -cast<Real>(problems)), pair[1]}.any());
  }

  Line<Real> load(Value<u64> place) const { return Line<Real>(array_.load(2 * place, 2)); }

  static void pass_on_problems(const KernelRow& row, const Line<Real>& pair) {
    row.problems() |= cast<u32>(select(pair[0] < 0, -pair[0], 0));
  }

 private:
  AnyArray array_;
};

Value<u64> place_of(const KernelRow& row, Value<u32> entry) {
  return cast<u64>(row.sample()) * cast<u64>(row.size()) + cast<u64>(entry);
}

u32 all_entries(u32 entries) {
  return entries;
}

template <class Real>
Schedule trace_terms(const VectorKernel& kernel) {
  const Pairs<Real> terms(kernel, 0, Access::read_write);
  return kernel.for_each_entry(all_entries, [&](const KernelRow& row) {
    const Line<Real> term = DirichletPasses<Real>::term(row, row.params().front(), row.member());
    terms.store(row, place_of(row, row.member()), term);
  });
}

template <class Real>
Schedule trace_totals(const VectorKernel& kernel) {
  const Pairs<Real> terms(kernel, 0, Access::read);
  const Pairs<Real> totals(kernel, 1, Access::read_write);
  const int batch = kernel.fill().is_gpu() ? loads_in_flight : 1;
  return kernel.for_each_sample([&](const KernelRow& row) {
    const auto each_term = [&](const std::function<void(const Line<Real>&)>& add) {
      for_<u32>(0, row.size(), batch * row.team_size(), [&](Value<u32> first) {
        const auto entry = [&](int k) { return first + row.member() + k * row.team_size(); };
        std::vector<Line<Real>> loaded;
        for (int k = 0; k < batch && batch > 1; ++k) {
          loaded.push_back(terms.load(place_of(row, min(entry(k), row.size() - 1))));
        }
        for (int k = 0; k < batch; ++k) {
          if_(entry(k) < row.size(), [&] {
            const Line<Real> term = batch > 1 ? loaded[k] : terms.load(place_of(row, entry(k)));
            Pairs<Real>::pass_on_problems(row, term);
            add(term);
          });
        }
      });
    };
    const Line<Real> total = DirichletPasses<Real>::total(row, each_term);
    if_(row.member() == 0, [&] { totals.store(row, cast<u64>(row.sample()), total); });
  });
}

template <class Real>
Schedule trace_shares(const VectorKernel& kernel) {
  const Pairs<Real> terms(kernel, 0, Access::read);
  const Pairs<Real> totals(kernel, 1, Access::read);
  return kernel.for_each_entry(all_entries, [&](const KernelRow& row) {
    const Line<Real> total = totals.load(cast<u64>(row.sample()));
    Pairs<Real>::pass_on_problems(row, total);
    row.store(row.member(),
              DirichletPasses<Real>::share(terms.load(place_of(row, row.member())), total));
  });
}

template <class Real>
Plan plan_as(const VectorFill& fill) {
  Plan plan = fill.empty_plan();
  VectorKernel::add_step(plan, fill, 128, trace_terms<Real>, "_terms");
  VectorKernel::add_step(plan, fill, fill.tuning.workgroup_size, trace_totals<Real>, "_totals");
  VectorKernel::add_step(plan, fill, 256, trace_shares<Real>, "_shares");
  plan.scratch = {
      {dtype_of<Real>(), [](const Layout& box) { return 2 * box.count() * box.entries; }},
      {dtype_of<Real>(), [](const Layout& box) { return 2 * box.count(); }}};
  // A CPU keeps the terms in its cache.
  plan.largest_box = [terms = fill.is_gpu() ? u64{1} << 23 : u64{1} << 17](const Layout& layout) {
    return std::max<u64>(terms / layout.entries, 1);
  };
  return plan;
}

}  // namespace

Plan plan_terms(const VectorFill& fill) {
  return real_for(fill.dtype) == DType::f64 ? plan_as<double>(fill) : plan_as<float>(fill);
}

}  // namespace variate::sampling
