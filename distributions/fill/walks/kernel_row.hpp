#pragma once

#include <map>
#include <set>

#include "variate/distributions/fill/walks/crew.hpp"
#include "variate/distributions/fill/walks/skeleton.hpp"
#include "variate/distributions/model/row.hpp"
#include "variate/distributions/model/stages.hpp"

namespace variate::sampling {

/// All that the kernels of one fill of vectors are traced from.
struct VectorFill {
  const Distribution& distribution;
  DType dtype;
  const Engine& engine;
  DeviceKind device;
  const Signature& signature;
  Tuning tuning;
  KernelHeader header;

  const Description& description() const { return distribution.family().description; }
  bool is_gpu() const { return device == DeviceKind::gpu; }
  /// A plan with no steps yet.
  Plan empty_plan() const;
};

/// Whether the size of a team depends on the length alone, so that it may reduce floats.
inline bool has_fixed_team(const Description& description) {
  return description.sample == Sample::vector || description.sample == Sample::matrix;
}

/// Who makes a sample, or a part of one. By default it is one invocation.
struct Team {
  static Team workgroup() { return {local_index(), workgroup_size(), true}; }
  static Team of_crew(const Crew& crew);

  Value<u32> member = 0;
  Value<u32> size = 1;
  /// Whether it reduces across a workgroup.
  bool cooperates = false;
  const Crew* crew = nullptr;
};

class KernelRow;

/// A kernel for vectors while it is traced. It has the skeleton's parameters, and then the sizes.
class VectorKernel {
 public:
  using Body = std::function<Schedule(const VectorKernel&)>;

  /// Traces a step, and adds it and the uses that it finds to the plan. A kernel whose name has a
  /// `suffix` is one of several.
  static void add_step(Plan& plan, const VectorFill& fill, int workgroup_size, const Body& body,
                       std::string_view suffix = "", const std::string& label = "");

  const VectorFill& fill() const { return fill_; }
  const Skeleton& skeleton() const { return skeleton_; }
  ArgumentList& arguments() const { return skeleton_.arguments(); }
  Value<u32> samples() const { return samples_; }
  Value<u32> entries() const { return entries_; }
  Value<u32> window_start() const { return window_start_; }

  /// Runs `body` for each sample, with the team that the signature names.
  Schedule for_each_sample(const std::function<void(const KernelRow&)>& body) const;
  /// Runs `body` in an invocation of its own for each of `count(entries)` entries of each sample.
  /// The row's `for_each` visits that entry alone.
  Schedule for_each_entry(u32 (*count)(u32 entries),
                          const std::function<void(const KernelRow&)>& body) const;

 private:
  friend class KernelRow;

  /// With `found`, parameters are not loaded, and their uses are collected there.
  VectorKernel(ArgumentList& arguments, const VectorFill& fill, const std::vector<ParamUse>& uses,
               std::set<ParamUse>* found);

  const VectorFill& fill_;
  const std::vector<ParamUse>& uses_;
  std::set<ParamUse>* found_;
  Skeleton skeleton_;
  Value<u32> samples_;
  Value<u32> entries_;
  Value<u32> window_start_;
  Value<u32> window_size_;
  Place entry_steps_;
  Value<u32> first_matrix_row_ = 0;
  Value<u32> matrix_rows_ = 1;
  Value<u64> matrix_row_step_ = 0;
  std::optional<Out<float>> log_prob_;
  Value<u64> log_prob_shift_;
};

/// One sample inside such a kernel. The whole team must construct it together.
class KernelRow final : public Row {
 public:
  KernelRow(const VectorKernel& kernel, Value<u32> sample, Team team = {});

  Value<u32> sample() const { return sample_; }
  /// The distribution's parameters, which read this sample's.
  Params params() const;
  /// Traces the distribution's `fill_row`.
  void fill() const;
  /// The same, with those stages in place of the usual ones.
  void fill(Stages& stages) const;
  /// The bits of param_guard.hpp that have been found so far.
  Var<u32>& problems() const { return problems_; }

  DType dtype() const override { return kernel_.fill_.dtype; }
  Value<u32> size() const override { return kernel_.entries_; }
  void for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const override;
  AnyValue draw_line(DType dtype, const Distribution& distribution, Value<u32> line,
                     int line_size) const override;
  void require(Value<bool> condition) const override;
  void store(Value<u32> entry, const AnyOperand& value) const override;
  Value<u32> team_size() const override { return team_.size; }
  Value<u32> member() const override { return team_.member; }
  ir::Values reduce_all(ir::Values values, const ir::Combine& combine) const override;
  Line<float> peek_logits(std::size_t param, Value<u32> quad) const override;
  bool has_short_logits(std::size_t param) const override;
  Value<u64> sum_over_workgroups(Value<u64> number) const override;
  bool wants_log_prob() const override { return kernel_.log_prob_.has_value(); }
  void store_log_prob(Value<float> value) const override;
  void store_four(Value<u32> matrix_row, Value<u32> quad, AnyValue line) const override;
  Stages& stages() const override { return *stages_; }

 private:
  const Description& description() const { return kernel_.fill_.description(); }
  const ParamSource& source_of(const ParamUse& use) const;
  /// Stores a value, or a line that must lie wholly inside or outside a dense window.
  void store_at(Value<u32> matrix_row, Value<u32> entry, const std::vector<AnyValue>& values) const;
  ir::Values reduce_in_team(const ir::Values& values, const ir::Combine& combine) const;
  void find_offset(const ParamUse& use);
  ParamInput load(const ParamUse& use, const std::optional<Value<u32>>& entry, int count = 1) const;
  AnyValue without_offset(const ParamUse& use, AnyValue value) const;
  ParamInput read(const ParamUse& use, const std::optional<Value<u32>>& entry) const;

  const VectorKernel& kernel_;
  Value<u32> sample_;
  Team team_;
  Place place_;
  KeyArg key_;
  std::map<ParamUse, Value<double>> offsets_;
  mutable Stages* stages_ = nullptr;
  mutable Var<u32> problems_{0, "problems"};
};

}  // namespace variate::sampling
