#include "variate/distributions/fill/walks/kernel_row.hpp"

#include <fmt/core.h>

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/fill/plan/specialize.hpp"
#include "variate/distributions/params/logit_offset.hpp"

namespace variate::sampling {
namespace {

/// An ordering stores scores, which later steps sort.
DType stored_dtype(const VectorFill& fill) {
  return fill.description().sample == Sample::ordering ? DType::u64 : fill.dtype;
}

/// So many that no loop over entries comes round again.
constexpr u32 lone_entry_step = 1U << 31;

}  // namespace

Plan VectorFill::empty_plan() const {
  const int bits = description().own_bits(dtype) * StateReader(engine, true).steps_per_word();
  return {{}, signature, tuning, {}, bits};
}

Team Team::of_crew(const Crew& crew) {
  return {crew.part() * workgroup_size() + local_index(), crew.size() * workgroup_size(), true,
          &crew};
}

VectorKernel::VectorKernel(ArgumentList& arguments, const VectorFill& fill,
                           const std::vector<ParamUse>& uses, std::set<ParamUse>* found)
    : fill_(fill),
      uses_(uses),
      found_(found),
      skeleton_(arguments, fill.signature, fill.tuning, fill.distribution, uses,
                stored_dtype(fill)),
      samples_(arguments.scalar<u32>("samples", [](const Launch& at) { return at.box.count(); })),
      entries_(arguments.scalar<u32>("entries", [](const Launch& at) { return at.box.entries; })),
      window_start_(arguments.scalar<u32>("window_start",
                                          [](const Launch& at) { return at.box.window_start; })),
      window_size_(arguments.scalar<u32>("window_size",
                                         [](const Launch& at) { return at.box.window_size; })) {
  for (std::size_t cursor = out_cursor; cursor < cursor_count; ++cursor) {
    const auto step = [cursor](const Launch& at) { return at.box.entry_steps[cursor]; };
    if (cursor != key_cursor && fill.signature.moves(cursor)) {
      entry_steps_[cursor] = fill.signature.special.has_dense_entries
                                 ? Value<u64>(1)
                                 : arguments.scalar<u64>("entry_step", step);
    }
  }
  const bool is_matrix = fill.description().sample == Sample::matrix;
  if (is_matrix) {
    first_matrix_row_ = arguments.scalar<u32>(
        "first_matrix_row", [](const Launch& at) { return at.box.matrix_rows.window_start; });
    matrix_rows_ = arguments.scalar<u32>(
        "matrix_rows", [](const Launch& at) { return at.box.matrix_rows.window_size; });
    matrix_row_step_ = arguments.scalar<u64>(
        "matrix_row_step", [](const Launch& at) { return at.box.matrix_rows.step; });
  }
  if (const auto length = static_cast<u32>(fill.signature.special.length); length > 0) {
    entries_ = length;
    window_start_ = 0;
    window_size_ = length;
    first_matrix_row_ = 0;
    matrix_rows_ = is_matrix ? length : 1;
  }
  if (fill.signature.has_log_prob) {
    log_prob_ = arguments.declare<Out<float>>(
        "log_prob", [](const Launch& at) { return at.call.options.log_prob->buffer().argument(); });
    log_prob_shift_ = arguments.scalar<u64>(
        "log_prob_shift", [](const Launch& at) { return *at.box.log_prob_shift; });
  }
}

void VectorKernel::add_step(Plan& plan, const VectorFill& fill, int workgroup_size,
                            const Body& body, std::string_view suffix, const std::string& label) {
  KernelHeader header = fill.header;
  header.name += suffix;
  header.workgroup_size = workgroup_size;
  // A filtered pick mostly waits for memory, and would otherwise take twice the registers.
  header.resident_workgroups = is_filtered(fill.signature, fill.distribution) ? 4 : 1;
  // A first trace, which is thrown away, finds the uses that the kernel needs parameters for.
  std::set<ParamUse> found;
  std::vector<ParamUse> uses;
  Step::trace(header, "",
              [&](ArgumentList& arguments) { return body({arguments, fill, uses, &found}); });
  uses.assign(found.begin(), found.end());
  plan.steps.push_back(Step::trace(header, label, [&](ArgumentList& arguments) {
    return body({arguments, fill, uses, nullptr});
  }));
  plan.uses.insert(plan.uses.end(), uses.begin(), uses.end());
}

Schedule VectorKernel::for_each_sample(const std::function<void(const KernelRow&)>& body) const {
  const u64 size = workgroup_size();
  if (const int multiprocessors = fill_.signature.special.multiprocessors; multiprocessors > 0) {
    const Crew crew(arguments(), multiprocessors);
    body(KernelRow(*this, crew.sample(), Team::of_crew(crew)));
    crew.disband();
    return {[=](const Launch& at) {
      return at.box.count() * crew_size(at.box, multiprocessors) * size;
    }};
  }
  if (fill_.signature.has_team) {
    body(KernelRow(*this, workgroup_index(), Team::workgroup()));
    return {[size](const Launch& at) { return at.box.count() * size; }};
  }
  const Value<u32> sample = cast<u32>(global_index()).named("sample");
  if_(sample < samples_, [&] { body(KernelRow(*this, sample)); });
  return {[](const Launch& at) { return at.box.count(); }};
}

Schedule VectorKernel::for_each_entry(u32 (*count)(u32 entries),
                                      const std::function<void(const KernelRow&)>& body) const {
  // In long vectors a workgroup stays in one sample, so that its accesses are contiguous.
  const u32 unit = fill_.signature.has_team ? workgroup_size() : 1;
  const auto items = [=](const Launch& at) -> u64 {
    return count(static_cast<u32>(at.box.entries));
  };
  const auto units = [=](const Launch& at) { return (items(at) - 1) / unit + 1; };
  const Divisor divisor(arguments(), "units", units);
  const auto end = arguments().scalar<u32>("end", items);
  const auto [sample, place] =
      divisor.divide(unit > 1 ? workgroup_index() : cast<u32>(global_index()));
  const Value<u32> entry = (unit > 1 ? place * unit + local_index() : place).named("entry");
  if_(sample < samples_ && entry < end,
      [&] { body(KernelRow(*this, sample, {entry, lone_entry_step})); });
  return {[=](const Launch& at) { return at.box.count() * units(at) * unit; }};
}

KernelRow::KernelRow(const VectorKernel& kernel, Value<u32> sample, Team team)
    : kernel_(kernel),
      sample_(sample),
      team_(std::move(team)),
      place_(kernel.skeleton_.locate(sample)),
      key_(kernel.skeleton_.key(place_)) {
  for (const ParamUse& use : kernel.uses_) {
    if (use.conversion.kind == Conversion::Kind::logit && source_of(use).is_raw() &&
        may_need_offset(source_of(use).dtype)) {
      find_offset(use);
    }
  }
}

Params KernelRow::params() const {
  return params_reading(kernel_.fill_.distribution, std::bind_front(&KernelRow::read, this));
}

void KernelRow::fill() const {
  Stages in_place;
  fill(in_place);
}

void KernelRow::fill(Stages& stages) const {
  stages_ = &stages;
  ir::seal([&] { kernel_.fill_.distribution.family().trace_row(params(), *this, dtype()); });
  stages_ = nullptr;
}

void KernelRow::for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const {
  if (team_.size.comptime() == lone_entry_step) {
    if_(team_.member < count, [&] { body(team_.member); });
    return;
  }
  Var<u32> next(team_.member, "next");
  loop([&] {
    const Value<u32> number = next;
    break_if(number >= count);
    body(number);
    next = number + team_.size;
  });
}

AnyValue KernelRow::draw_line(DType dtype, const Distribution& distribution, Value<u32> line,
                              int line_size) const {
  const int slots_per_entry =
      description().own_bits(this->dtype()) / distribution.family().description.own_bits(dtype);
  if (slots_per_entry == 0) {
    throw InputError(fmt::format("{} owns too few bits an entry to draw from {}; raise own_bits",
                                 description().name, distribution.family().name()));
  }
  if (line_size < 1 || 4 * slots_per_entry % line_size != 0) {
    throw InputError(fmt::format(
        "{} draws lines of {}, which would run into the next row; draw lines of 1, 2 or 4",
        description().name, line_size));
  }
  const Value<u32> quads =
      description().sample == Sample::matrix ? quads_of(size()) * size() : quads_of(size());
  const Value<u64> lines = cast<u64>(quads) * (4 * slots_per_entry / line_size);
  // Further lines are the next row's.
  require(cast<u64>(line) < lines);
  return variate::draw_line(dtype, distribution, key_,
                            place_[index_cursor] * lines + cast<u64>(line), line_size,
                            kernel_.fill_.engine);
}

void KernelRow::require(Value<bool> condition) const {
  problems_ |= select(condition, Value<u32>(0), unsuited);
}

void KernelRow::store(Value<u32> entry, const AnyOperand& value) const {
  if (description().sample == Sample::matrix) {
    store_at(entry / size(), entry % size(), {value.value});
  } else {
    store_at(0, entry, {value.value});
  }
}

void KernelRow::store_four(Value<u32> matrix_row, Value<u32> quad, AnyValue line) const {
  const Value<u32> first = 4 * quad;
  const int count = static_cast<int>(std::min((size() - first).comptime().value_or(4), 4U));
  std::vector<AnyValue> values;
  values.reserve(count);
  for (int k = 0; k < count; ++k) {
    values.push_back(ir::extract(line, k, SourceLine::here()));
  }
  const auto store_singly = [&] {
    for (int k = 0; k < count; ++k) {
      store_at(matrix_row, first + k, {values[k]});
    }
  };
  if (!kernel_.fill_.signature.special.has_dense_entries) {
    store_singly();
    return;
  }
  const Value<u32> start = kernel_.window_start_;
  if_(
      first >= start && first + count <= start + kernel_.window_size_,
      [&] { store_at(matrix_row, first, values); }, store_singly);
}

void KernelRow::store_at(Value<u32> matrix_row, Value<u32> entry,
                         const std::vector<AnyValue>& values) const {
  const Skeleton& skeleton = kernel_.skeleton_;
  std::vector<AnyValue> marked;
  Value<u32> problems = 0;
  for (const AnyValue& value : values) {
    const AnyValue converted = cast(stored_dtype(kernel_.fill_), value);
    const Value<u32> own =
        problems_ | (description().yields_infinity ? 0 : problems_of_result(converted));
    marked.push_back(mark_if(own != 0, converted));
    problems = problems | own;
  }
  const Value<u64> position = cast<u64>(entry) - cast<u64>(kernel_.window_start_);
  const Value<u32> row = matrix_row - kernel_.first_matrix_row_;
  const bool is_shared = team_.cooperates && description().sample == Sample::pick;
  const Value<bool> is_stored =
      is_shared ? team_.member == 0 : entry - kernel_.window_start_ < kernel_.window_size_;
  if_(is_stored && row < kernel_.matrix_rows_, [&] {
    skeleton.store(place_[out_cursor] + cast<u64>(row) * kernel_.matrix_row_step_ +
                       position * kernel_.entry_steps_[out_cursor],
                   make_line(marked));
    skeleton.report(problems);
  });
}

ir::Values KernelRow::reduce_all(ir::Values values, const ir::Combine& combine) const {
  const bool is_tuned = !has_fixed_team(description()) && description().shared_from != ~u64{0};
  if (is_tuned &&
      std::ranges::any_of(values, [](AnyValue x) { return is_float(x.type().scalar); })) {
    throw InputError(description().name +
                     " reduces floats in a team whose size is tuned; reduce integers, or leave "
                     "out shared_from");
  }
  values.push_back(problems_.read().any());
  values = reduce_in_team(values, [&](ir::Values a, ir::Values b) {
    const AnyValue problems = a.back() | b.back();
    a.pop_back();
    b.pop_back();
    ir::Values both = combine(a, b);
    both.push_back(problems);
    return both;
  });
  problems_ = Value<u32>(values.back());
  values.pop_back();
  return values;
}

Line<float> KernelRow::peek_logits(std::size_t param, Value<u32> quad) const {
  const ParamUse use{param, {Conversion::Kind::logit, DType::f32}};
  const auto load_some = [&](Value<u32> first, int count) {
    return cast(DType::f32, without_offset(use, std::get<AnyValue>(load(use, first, count))));
  };
  if (kernel_.found_ == nullptr && kernel_.fill_.signature.special.has_dense_entries) {
    return Line<float>(load_some(4 * quad, 4));
  }
  return Line<float>::generate(
      4, [&](int k) { return Value<float>(load_some(min(4 * quad + k, size() - 1), 1)); });
}

bool KernelRow::has_short_logits(std::size_t param) const {
  const ParamSource& source = kernel_.fill_.signature.params[param];
  return source.is_raw() && is_narrow_float(source.dtype);
}

Value<u64> KernelRow::sum_over_workgroups(Value<u64> number) const {
  return team_.crew != nullptr ? team_.crew->sum_each(number) : number;
}

void KernelRow::store_log_prob(Value<float> value) const {
  if_(team_.member == 0, [&] {
    (*kernel_.log_prob_)[place_[out_cursor] + kernel_.log_prob_shift_] =
        Value<float>(mark_if(problems_ != 0, value.any()));
  });
}

const ParamSource& KernelRow::source_of(const ParamUse& use) const {
  return kernel_.fill_.signature.params[use.param];
}

ir::Values KernelRow::reduce_in_team(const ir::Values& values, const ir::Combine& combine) const {
  if (!team_.cooperates) {
    return values;
  }
  const ir::Values own = ir::reduce_workgroup(values, combine, SourceLine::here());
  return team_.crew != nullptr ? team_.crew->reduce(own, combine) : own;
}

void KernelRow::find_offset(const ParamUse& use) {
  const auto each_logit = [&](const std::function<void(Value<double>)>& visit) {
    for_each(size(), [&](Value<u32> k) { visit(cast<double>(std::get<AnyValue>(load(use, k)))); });
  };
  const auto greatest = [&](Value<double> x) {
    const auto greater = [](Value<double> a, Value<double> b) { return max(a, b); };
    return Value<double>(
        reduce_in_team({x.any()}, ir::erase_types<Value<double>>(greater)).front());
  };
  offsets_.emplace(use, logit_offset(each_logit, greatest));
}

ParamInput KernelRow::load(const ParamUse& use, const std::optional<Value<u32>>& entry,
                           int count) const {
  if (kernel_.found_ != nullptr) {
    kernel_.found_->insert(use);
    return declare_input("", use.conversion);
  }
  const std::size_t cursor = first_param_cursor + use.param;
  const bool moves =
      entry && kernel_.fill_.signature.moves(cursor) && description().params[use.param].rank > 0;
  const Value<u64> offset = moves ? cast<u64>(*entry) * kernel_.entry_steps_[cursor] : 0;
  return kernel_.skeleton_.load(use, place_, offset, count);
}

AnyValue KernelRow::without_offset(const ParamUse& use, AnyValue value) const {
  return offsets_.contains(use) ? cast(DType::f64, value) - offsets_.at(use) : value;
}

ParamInput KernelRow::read(const ParamUse& use, const std::optional<Value<u32>>& entry) const {
  ParamInput loaded = load(use, entry);
  if (kernel_.found_ != nullptr || !source_of(use).is_raw()) {
    return loaded;
  }
  const Param value(without_offset(use, std::get<AnyValue>(loaded)));
  if (source_of(use).kind == ParamSource::Kind::borrowed) {
    return value.read(use.conversion);
  }
  const GuardedParam guarded =
      guard_param(value, kernel_.fill_.distribution.family(), use.param, dtype());
  problems_ |= guarded.problems;
  return guarded.param.read(use.conversion);
}

}  // namespace variate::sampling
