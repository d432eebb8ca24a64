// A sampler's Stages as kernels, with an invocation for each item and the tables in scratch memory.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "variate/distributions/fill/walks/walk_vectors.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

struct Stage {
  Stages::Count count;
  /// The Reals in an item. The last stage keeps none.
  int width;

  u64 items(const Layout& box) const { return count.on_host(static_cast<u32>(box.entries)); }
};

/// Stands for a table that is not made yet. Nothing that is stored can depend on it.
Table placeholder(const Row& row, int width) {
  const AnyValue one = cast(real_for(row.dtype()), Value<float>(1));
  return [line = make_line(std::vector(width, one))](Value<u32> /*item*/) { return line; };
}

/// Lists the stages, and runs none.
class Survey final : public Stages {
 public:
  explicit Survey(std::vector<Stage>& found) : found_(found) { found_.clear(); }

  Table keep(const Row& row, const Count& count, int width, const Table& /*make*/) override {
    found_.push_back({count, width});
    return placeholder(row, width);
  }

  void finish(const Row& /*row*/, const Count& count,
              const std::function<void(Value<u32>)>& /*body*/) override {
    found_.push_back({count, 0});
  }

 private:
  std::vector<Stage>& found_;
};

/// Runs one item of one stage, which loads the tables before it.
class OneStage final : public Stages {
 public:
  OneStage(std::size_t own, std::vector<AnyArray> tables, Value<u32> sample)
      : own_(own), tables_(std::move(tables)), sample_(sample) {}

  Table keep(const Row& row, const Count& count, int width, const Table& make) override {
    const std::size_t stage = next_++;
    if (stage > own_) {
      return placeholder(row, width);
    }
    const Value<u64> start = cast<u64>(sample_) * cast<u64>(count.in_kernel(row.size()));
    const auto place = [=](Value<u32> item) { return (start + cast<u64>(item)) * width; };
    if (stage == own_) {
      tables_[stage].store(place(row.member()), make(row.member()));
      return placeholder(row, width);
    }
    return [=, table = tables_[stage]](Value<u32> item) { return table.load(place(item), width); };
  }

  void finish(const Row& row, const Count& /*count*/,
              const std::function<void(Value<u32>)>& body) override {
    if (next_ == own_) {
      body(row.member());
    }
  }

 private:
  std::size_t own_;
  std::vector<AnyArray> tables_;
  Value<u32> sample_;
  std::size_t next_ = 0;
};

std::vector<Stage> stages_of(const VectorFill& fill) {
  std::vector<Stage> stages;
  Plan unused = fill.empty_plan();
  VectorKernel::add_step(unused, fill, 1, [&](const VectorKernel& kernel) {
    Survey survey(stages);
    return kernel.for_each_sample([&](const KernelRow& row) { row.fill(survey); });
  });
  return stages;
}

Schedule trace(const VectorKernel& kernel, const std::vector<Stage>& stages, std::size_t own) {
  std::vector<AnyArray> tables;
  for (std::size_t k = 0; k <= own && stages[k].width > 0; ++k) {
    tables.push_back(kernel.arguments()
                         .buffer("table" + std::to_string(k), real_for(kernel.fill().dtype),
                                 k == own ? Access::read_write : Access::read,
                                 [k](const Launch& at) { return at.scratch[k]; })
                         .with_aligned_lines());
  }
  return kernel.for_each_entry(stages[own].count.on_host, [&](const KernelRow& row) {
    OneStage stage(own, tables, row.sample());
    row.fill(stage);
  });
}

}  // namespace

Plan plan_stages(const VectorFill& fill) {
  const std::vector<Stage> stages = stages_of(fill);
  Plan plan = fill.empty_plan();
  for (std::size_t own = 0; own < stages.size(); ++own) {
    VectorKernel::add_step(
        plan, fill, fill.tuning.workgroup_size,
        [&](const VectorKernel& kernel) { return trace(kernel, stages, own); },
        "_stage" + std::to_string(own));
    if (const Stage& stage = stages[own]; stage.width > 0) {
      plan.scratch.push_back({real_for(fill.dtype), [stage](const Layout& box) {
                                return box.count() * stage.items(box) * stage.width;
                              }});
    }
  }
  // The tables of a box stay in the device's cache.
  plan.largest_box = [stages, room = u64{1} << (fill.is_gpu() ? 22 : 17)](const Layout& layout) {
    u64 samples = runtime::largest_box;
    for (const Stage& stage : stages) {
      const u64 most = stage.width > 0 ? room / stage.width : runtime::largest_box;
      samples = std::min(samples, most / stage.items(layout));
    }
    return std::max<u64>(samples, 1);
  };
  return plan;
}

}  // namespace variate::sampling
