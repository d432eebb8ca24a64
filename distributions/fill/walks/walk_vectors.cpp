#include <map>
#include <set>

#include <fmt/core.h>

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/fill/walks/sort_entries.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/distributions/model/row.hpp"
#include "variate/distributions/params/logit_offset.hpp"

namespace variate::sampling {
namespace {

/// The order of a float sum depends on the team's size, so changing this would change values.
constexpr int team_for_sums = 64;

/// The kernel's parameters after the skeleton's.
struct Extents {
  Extents(ArgumentList& arguments, const Signature& signature)
      : samples(arguments.scalar<u32>("samples", [](const Launch& at) { return at.box.count(); })),
        entries(arguments.scalar<u32>("entries", [](const Launch& at) { return at.box.entries; })),
        window_start(arguments.scalar<u32>("window_start",
                                           [](const Launch& at) { return at.box.window_start; })),
        window_size(arguments.scalar<u32>("window_size",
                                          [](const Launch& at) { return at.box.window_size; })) {
    for (std::size_t cursor = out_cursor; cursor < cursor_count; ++cursor) {
      if (cursor != key_cursor && signature.moves(cursor)) {
        entry_steps[cursor] = arguments.scalar<u64>(
            "entry_step", [cursor](const Launch& at) { return at.box.entry_steps[cursor]; });
      }
    }
  }

  Value<u32> samples;
  Value<u32> entries;
  Value<u32> window_start;
  Value<u32> window_size;
  Place entry_steps;
};

/// An ordering stores scores, which later steps sort.
DType stored_dtype(const Description& description, DType dtype) {
  return description.sample == Sample::ordering ? DType::u64 : dtype;
}

class KernelRow : public Row {
 public:
  KernelRow(const Description& description, DType dtype, const Engine& engine,
            const Skeleton& skeleton, const Extents& extents, Value<u32> sample)
      : description_(description),
        dtype_(dtype),
        engine_(engine),
        skeleton_(skeleton),
        extents_(extents),
        has_team_(skeleton.signature().has_team),
        place_(skeleton.locate(sample)),
        key_(skeleton.key(place_)) {}

  DType dtype() const override { return dtype_; }
  Value<u32> size() const override { return extents_.entries; }

  void for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const override {
    Var<u32> next(has_team_ ? local_index() : 0, "next");
    loop([&] {
      const Value<u32> number = next;
      break_if(number >= count);
      body(number);
      next = number + (has_team_ ? workgroup_size() : 1);
    });
  }

  AnyValue draw_line(DType dtype, const Distribution& distribution, Value<u32> line,
                     int line_size) const override {
    const int slots_per_entry =
        description_.own_bits(dtype_) / distribution.family().description.own_bits(dtype);
    if (slots_per_entry == 0) {
      throw InputError(fmt::format("{} owns too few bits an entry to draw from {}; raise own_bits",
                                   description_.name, distribution.family().name()));
    }
    if (line_size < 1 || 4 * slots_per_entry % line_size != 0) {
      throw InputError(fmt::format(
          "{} draws lines of {}, which would run into the next row; draw lines of 1, 2 or 4",
          description_.name, line_size));
    }
    const Value<u64> lines = cast<u64>((size() + 3) / 4) * (4 * slots_per_entry / line_size);
    // Further lines are the next row's.
    require(cast<u64>(line) < lines);
    return variate::draw_line(dtype, distribution, key_,
                              place_[index_cursor] * lines + cast<u64>(line), line_size, engine_);
  }

  void require(Value<bool> condition) const override {
    problems_ |= select(condition, Value<u32>(0), unsuited);
  }

  void store(Value<u32> entry, const AnyOperand& value) const override {
    const AnyValue converted = cast(stored_dtype(description_, dtype_), value);
    const Value<u32> problems =
        problems_ | (description_.yields_infinity ? 0 : problems_of_result(converted));
    const Value<u32> position = entry - extents_.window_start;
    const bool is_shared = has_team_ && description_.sample == Sample::pick;
    if_(is_shared ? local_index() == 0 : position < extents_.window_size, [&] {
      skeleton_.store(place_[out_cursor] + cast<u64>(position) * extents_.entry_steps[out_cursor],
                      mark_if(problems != 0, converted));
      skeleton_.report(problems);
    });
  }

  /// Computes the offset of logits. It runs before the sampler, where the team has not diverged.
  void prepare(const ParamUse& use) {
    const ParamSource& source = skeleton_.signature().params[use.param];
    if (use.conversion.kind != Conversion::Kind::logit ||
        source.kind != ParamSource::Kind::tensor || !may_need_offset(source.dtype)) {
      return;
    }
    const auto each_logit = [&](const std::function<void(Value<double>)>& visit) {
      for_each(size(),
               [&](Value<u32> k) { visit(cast<double>(std::get<AnyValue>(load(use, k)))); });
    };
    const auto greatest = [&](Value<double> x) {
      return has_team_ ? workgroup_reduce(x, [](auto a, auto b) { return max(a, b); }) : x;
    };
    offsets_.emplace(use, logit_offset(each_logit, greatest));
  }

  ParamInput read(const Family& family, const ParamUse& use,
                  const std::optional<Value<u32>>& entry) const {
    const ParamInput loaded = load(use, entry);
    if (skeleton_.signature().params[use.param].kind != ParamSource::Kind::tensor) {
      return loaded;
    }
    AnyValue value = std::get<AnyValue>(loaded);
    if (offsets_.contains(use)) {
      value = (cast<double>(value) - offsets_.at(use)).any();
    }
    const GuardedParam guarded = guard_param(value, family, use.param, dtype_);
    problems_ |= guarded.problems;
    return guarded.param.read(use.conversion);
  }

 private:
  ParamInput load(const ParamUse& use, const std::optional<Value<u32>>& entry) const {
    const bool moves = entry && skeleton_.signature().moves(first_param_cursor + use.param);
    const Value<u64> offset =
        moves ? cast<u64>(*entry) * extents_.entry_steps[first_param_cursor + use.param] : 0;
    return skeleton_.load(use, place_, offset);
  }

  AnyValue reduce_any(AnyValue value, const ir::Combine& combine) const override {
    const bool is_tuned =
        description_.sample != Sample::vector && description_.shared_from != ~u64{0};
    if (is_tuned && is_float(value.type().scalar)) {
      throw InputError(description_.name +
                       " reduces floats in a team whose size is tuned; reduce integers, or leave "
                       "out shared_from");
    }
    if (!has_team_) {
      return value;
    }
    problems_ = workgroup_reduce(problems_.read(), std::bit_or());
    return ir::reduce_workgroup({value}, combine, SourceLine::here()).front();
  }

  const Description& description_;
  DType dtype_;
  const Engine& engine_;
  const Skeleton& skeleton_;
  const Extents& extents_;
  bool has_team_;
  Place place_;
  KeyArg key_;
  std::map<ParamUse, Value<double>> offsets_;
  mutable Var<u32> problems_{0, "problems"};
};

}  // namespace

Tuning complete_vectors(Tuning asked, const Signature& signature, Sample sample,
                        DeviceKind device) {
  const int usual = device == DeviceKind::gpu ? (signature.has_team ? 256 : 128) : 32;
  const int size = complete_tuning(asked, {1, 1, 1, usual}).workgroup_size;
  return {1, 1, 1, signature.has_team && sample == Sample::vector ? team_for_sums : size};
}

Plan plan_vectors(const Distribution& distribution, DType dtype, const Engine& engine,
                  const Signature& signature, const Tuning& tuning, const KernelHeader& header,
                  const std::string& label) {
  const Family& family = distribution.family();
  if (!engine.has_random_access()) {
    throw InputError(fmt::format("{} cannot feed {}, whose samples are vectors; use another engine",
                                 engine.name, family.name()));
  }
  // A first trace, which is thrown away, finds the uses that the kernel needs parameters for.
  std::set<ParamUse> found;
  std::vector<ParamUse> uses;
  bool is_finding = true;
  const auto trace = [&](ArgumentList& arguments) -> Schedule {
    const Skeleton skeleton(arguments, signature, tuning, distribution, uses,
                            stored_dtype(family.description, dtype));
    const Extents extents(arguments, signature);
    const auto fill_sample = [&](Value<u32> sample) {
      KernelRow row(family.description, dtype, engine, skeleton, extents, sample);
      for (const ParamUse& use : uses) {
        row.prepare(use);
      }
      const auto read = [&](const ParamUse& use, const std::optional<Value<u32>>& entry) {
        found.insert(use);
        return is_finding ? declare_input("", use.conversion) : row.read(family, use, entry);
      };
      ir::seal([&] { family.trace_row(params_reading(distribution, read), row, dtype); });
    };
    if (signature.has_team) {
      fill_sample(workgroup_index());
    } else {
      const Value<u32> sample = cast<u32>(global_index()).named("sample");
      if_(sample < extents.samples, [&] { fill_sample(sample); });
    }
    const int team = signature.has_team ? tuning.workgroup_size : 1;
    return {[team](const Launch& at) { return at.box.count() * team; }};
  };
  Step::trace(header, "", trace);
  uses.assign(found.begin(), found.end());
  is_finding = false;

  Plan plan{{Step::trace(header, label, trace)},
            signature,
            tuning,
            uses,
            family.description.own_bits(dtype) * StateReader(engine, true).steps_per_word()};
  if (family.description.sample == Sample::ordering) {
    sort_entries(plan, dtype);
  }
  return plan;
}

}  // namespace variate::sampling
