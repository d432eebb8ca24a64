#include "variate/runtime/algorithms/elementwise/profile.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/limits.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/algorithms/elementwise/row_functions.hpp"

namespace variate {
namespace runtime {
namespace {

/// The body that this thread is tracing.
struct Tracing {
  explicit Tracing(const std::function<const RowKnowledge&()>& knowledge) : row(knowledge) {}
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing() { innermost = outer; }

  static Tracing& current(SourceLine where) {
    if (innermost == nullptr || !innermost->row ||
        innermost->trace != ir::Builder::current(where).identity()) {
      throw KernelError(
          where, "only the body of an Elementwise has a row; in a Kernel, use workgroup_reduce");
    }
    return *innermost;
  }

  static thread_local Tracing* innermost;

  const std::function<const RowKnowledge&()>& row;
  Tracing* outer = std::exchange(innermost, this);
  u64 trace = ir::Builder::current({}).identity();
  u64 region = ir::Builder::current({}).region();
  std::string function_name = ir::Builder::current({}).function().name;
  std::size_t reductions = 0;
  std::optional<RowRequest> request;
};

thread_local Tracing* Tracing::innermost = nullptr;

std::vector<DType> dtypes_of(const ir::Values& values) {
  std::vector<DType> dtypes(values.size());
  std::ranges::transform(values, dtypes.begin(), [](AnyValue each) { return each.type().scalar; });
  return dtypes;
}

ir::Values declare_all(std::span<const DType> dtypes) {
  ir::Values values(dtypes.size());
  std::ranges::transform(dtypes, values.begin(),
                         [](DType each) { return ir::declare_argument("", each); });
  return values;
}

void check_body(const std::string& name, const ir::Program& program, const ir::Values& results) {
  const auto reads_its_place = [](const ir::Instruction& each) {
    return each.op == ir::Op::local_index || each.op == ir::Op::workgroup_index ||
           ir::info(each.op).reach == ir::Reach::all;
  };
  if (!program.log_parameter && program.contains(reads_its_place)) {
    throw InputError(in_quotes(name) +
                     " depends on its invocation or its workgroup, which vary with the "
                     "device; take an ElementIndex, or use row_reduce");
  }
  if (results.empty() ||
      std::ranges::any_of(results, [](AnyValue each) { return each.type().width != 1; })) {
    throw InputError(in_quotes(name) +
                     " must return one or more scalars; for several, return a tuple");
  }
}

/// A stage as a function of its own, for rows that are too long for one kernel.
Elementwise stage_alone(const Elementwise& function, std::size_t inputs,
                        std::vector<std::size_t> totals) {
  const auto body = [name = function.name(), whole = function.body(), inputs,
                     totals = std::move(totals)](ElementReader& reader) {
    const ir::Values all = reader.rest();
    RowKnowledge row{Value<u64>(all[inputs])};
    std::span rest = std::span(all).subspan(inputs + 1);
    for (const std::size_t count : totals) {
      const std::span total = std::exchange(rest, rest.subspan(count)).first(count);
      row.totals.emplace_back(total.begin(), total.end());
    }
    Evaluation done = evaluate(
        name, whole, std::span(all).first(inputs), [&] { return reader.index(); },
        [&]() -> const RowKnowledge& { return row; });
    return done.request ? done.request->values : done.results;
  };
  return {body, function.name(), function.math()};
}

}  // namespace

Evaluation evaluate(const std::string& name, const ElementBody& body,
                    std::span<const AnyValue> inputs, const std::function<Value<u64>()>& index,
                    const std::function<const RowKnowledge&()>& row) {
  Tracing tracing(row);
  ElementReader reader(name, inputs, index);
  ir::Values results;
  ir::seal([&] { results = body(reader); });
  return {std::move(results), std::move(tracing.request), reader.finish()};
}

ir::Values reduce_row(const ir::Values& values, const Reduction& reduction, SourceLine where) {
  Tracing& tracing = Tracing::current(where);
  ir::Builder& builder = ir::Builder::current(where);
  if (builder.region() != tracing.region || builder.function().name != tracing.function_name) {
    throw KernelError(
        where,
        "every element of a row takes part in this, so it cannot be in a branch, a loop "
        "or a call; move it out, and give the others the identity with select");
  }
  const std::vector<DType> dtypes = dtypes_of(values);
  const std::vector<ir::Values>& totals = tracing.row().totals;
  ir::Values result = values;
  if (const std::size_t number = tracing.reductions++; number < totals.size()) {
    std::ranges::transform(dtypes, totals[number], result.begin(),
                           [](DType to, AnyValue x) { return cast(to, x); });
  } else if (!tracing.request) {
    ir::Values widened = values;
    std::ranges::transform(reduction.accumulators(dtypes, dtypes), values, widened.begin(),
                           [](DType to, AnyValue x) { return cast(to, x); });
    tracing.request = {reduction, widened};
    builder.leave_block(ir::Block::sealed, where);
  }
  return result;
}

Profile::Profile(const Elementwise& function, std::span<const DType> inputs) {
  std::vector<std::size_t> total_sizes;
  do {
    Stage stage;
    ir::Values results;
    const auto program = ir::trace({.name = function.name(), .math = function.math()}, [&] {
      const ir::Values given = declare_all(inputs);
      const Value<u64> index = Value<u64>::declare("");
      RowKnowledge row{Value<u64>::declare("")};
      for (const Stage& earlier : stages) {
        row.totals.push_back(declare_all(earlier.results));
      }
      Evaluation done = evaluate(
          function.name(), function.body(), given,
          [&] {
            uses_index = true;
            return index;
          },
          [&]() -> const RowKnowledge& {
            uses_row = true;
            return row;
          });
      conversions = done.conversions;
      stage.reduction = done.request ? std::optional(done.request->reduction) : std::nullopt;
      results = done.request ? done.request->values : done.results;
      for (const AnyValue result : results) {
        AnyArray::buffer("", result.type().scalar, Access::write).store(0, result);
      }
    });
    check_body(function.name(), *program, results);
    stage.results = dtypes_of(results);
    stage.reads_input.resize(inputs.size());
    for (const ir::Instruction& each : program->kernel.instructions) {
      if (each.op == ir::Op::argument && each.immediate < inputs.size()) {
        stage.reads_input[each.immediate] = true;
      }
    }
    // A loop may run for any time, and then neither its loads nor more copies matter.
    const bool loops =
        program->contains([](const ir::Instruction& each) { return each.op == ir::Op::loop; });
    operations +=
        ir::count_operations(*program, program->kernel, program->kernel.body) + (loops ? 1000 : 0);
    if (uses_row) {
      stage.alone = stage_alone(function, inputs.size(), total_sizes);
    }
    total_sizes.push_back(results.size());
    stages.push_back(std::move(stage));
  } while (stages.back().reduction);
}

int Profile::most_copies() const {
  constexpr u64 budget = 6000;
  return operations > 1000
             ? 1
             : static_cast<int>(std::bit_floor(std::min<u64>(budget / operations, 32)));
}

bool Profile::is_cheap() const {
  return operations <= 30;
}

}  // namespace runtime

Value<u64> row_size(SourceLine where) {
  return runtime::Tracing::current(where).row().size;
}

}  // namespace variate
