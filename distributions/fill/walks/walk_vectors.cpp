#include "variate/distributions/fill/walks/walk_vectors.hpp"

#include <map>
#include <set>

#include <fmt/core.h>

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/fill/tuning/default_tuning.hpp"
#include "variate/distributions/model/row.hpp"
#include "variate/distributions/params/logit_offset.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

/// The order in which a team adds up floats depends on its size, so this is part of the values.
constexpr int team_for_sums = 64;

/// The kernel's parameters after the Operands'.
struct Extents {
  explicit Extents(const Signature& signature) {
    for (std::size_t mover = out_mover; mover < mover_count; ++mover) {
      if (mover != key_mover && signature.moves(mover)) {
        entry_steps[mover] = Value<u64>::declare("entry_step");
      }
    }
  }

  Value<u32> samples = Value<u32>::declare("samples");
  Value<u32> entries = Value<u32>::declare("entries");
  Value<u32> window_start = Value<u32>::declare("window_start");
  Value<u32> window_size = Value<u32>::declare("window_size");
  Place entry_steps;
};

class KernelRow : public Row {
 public:
  KernelRow(const Description& description, DType dtype, const Engine& engine,
            const Operands& operands, const Extents& extents, Value<u32> sample)
      : description_(description),
        dtype_(dtype),
        engine_(engine),
        operands_(operands),
        extents_(extents),
        has_team_(operands.signature().has_team),
        place_(operands.locate(sample)),
        key_(operands.key(place_)) {}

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
                              place_[index_mover] * lines + cast<u64>(line), line_size, engine_);
  }

  void require(Value<bool> condition) const override {
    problems_ |= select(condition, Value<u32>(0), unsuited);
  }

  void store(Value<u32> entry, const AnyOperand& value) const override {
    const DType stored = description_.sample == Sample::ordering ? DType::u64 : dtype_;
    const AnyValue converted = cast(stored, value);
    const Value<u32> problems =
        problems_ | (description_.yields_infinity ? 0 : problems_of_result(converted));
    const Value<u32> position = entry - extents_.window_start;
    const bool is_shared = has_team_ && description_.sample == Sample::pick;
    if_(is_shared ? local_index() == 0 : position < extents_.window_size, [&] {
      operands_.out().store(
          place_[out_mover] + cast<u64>(position) * extents_.entry_steps[out_mover],
          mark_if(problems != 0, converted));
      operands_.report(problems);
    });
  }

  /// Before the sampler, where all of the team is together.
  void prepare(const ParamUse& use) {
    const ParamSource& source = operands_.signature().params[use.param];
    if (use.form.kind != ParamForm::Kind::logit || source.kind != ParamSource::Kind::tensor ||
        !may_need_offset(source.dtype)) {
      return;
    }
    const auto entry = [&](Value<u32> k) { return cast<double>(std::get<AnyValue>(load(use, k))); };
    const auto greatest = [&](Value<double> x) {
      return has_team_ ? workgroup_reduce(x, [](auto a, auto b) { return max(a, b); }) : x;
    };
    offsets_.emplace(use, logit_offset(*this, entry, greatest));
  }

  ParamInput read(const Family& family, const ParamUse& use,
                  const std::optional<Value<u32>>& entry) const {
    const ParamInput loaded = load(use, entry);
    if (operands_.signature().params[use.param].kind != ParamSource::Kind::tensor) {
      return loaded;
    }
    AnyValue value = std::get<AnyValue>(loaded);
    if (offsets_.contains(use)) {
      value = (cast<double>(value) - offsets_.at(use)).any();
    }
    const GuardedParam guarded = guard_param(value, family, use.param, dtype_);
    problems_ |= guarded.problems;
    return guarded.param.read(use.form);
  }

 private:
  ParamInput load(const ParamUse& use, const std::optional<Value<u32>>& entry) const {
    const bool moves = entry && operands_.signature().moves(first_param_mover + use.param);
    const Value<u64> offset =
        moves ? cast<u64>(*entry) * extents_.entry_steps[first_param_mover + use.param] : 0;
    return operands_.load(use, place_, offset);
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
    return ir::reduce_workgroup({value, SourceLine::here()}, combine);
  }

  const Description& description_;
  DType dtype_;
  const Engine& engine_;
  const Operands& operands_;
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

std::vector<ParamUse> trace_vectors(const Distribution& distribution, DType dtype,
                                    const Engine& engine, const Signature& signature,
                                    const std::optional<std::vector<ParamUse>>& uses) {
  const Family& family = distribution.family();
  if (engine.kind != Engine::Kind::counter && engine.kind != Engine::Kind::sequential) {
    throw InputError(fmt::format("{} cannot feed {}, whose samples are vectors; use another engine",
                                 engine.name, family.name()));
  }
  const DType stored = family.description.sample == Sample::ordering ? DType::u64 : dtype;
  const Operands operands(signature, distribution, stored, uses.value_or(std::vector<ParamUse>()));
  const Extents extents(signature);
  std::set<ParamUse> found;
  const auto fill_sample = [&](Value<u32> sample) {
    KernelRow row(family.description, dtype, engine, operands, extents, sample);
    for (const ParamUse& use : uses.value_or(std::vector<ParamUse>())) {
      row.prepare(use);
    }
    const auto read = [&](const ParamUse& use, const std::optional<Value<u32>>& entry) {
      found.insert(use);
      return uses ? row.read(family, use, entry) : declare_input("", use.form);
    };
    family.trace_row(params_reading(distribution, read), row, dtype);
  };
  if (signature.has_team) {
    fill_sample(workgroup_index());
  } else {
    const Value<u32> sample = cast<u32>(global_index()).named("sample");
    if_(sample < extents.samples, [&] { fill_sample(sample); });
  }
  return {found.begin(), found.end()};
}

u64 launch_vectors(Arguments& arguments, const Layout& box, const Signature& signature,
                   const Tuning& tuning) {
  for (const u64 number : {box.count(), box.entries, box.window_start, box.window_size}) {
    arguments.push_back(runtime::Argument::scalar(static_cast<u32>(number)));
  }
  for (std::size_t mover = out_mover; mover < mover_count; ++mover) {
    if (mover != key_mover && signature.moves(mover)) {
      arguments.push_back(runtime::Argument::scalar(box.entry_steps[mover]));
    }
  }
  return box.count() * (signature.has_team ? tuning.workgroup_size : 1);
}

}  // namespace variate::sampling
