#include "variate/distributions/fill/plan/plan.hpp"

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/label.hpp"
#include "variate/runtime/core/parts.hpp"

namespace variate::sampling {
namespace {

using runtime::Argument;
using ScratchArguments = std::array<Argument, 4>;

void run_steps(const std::vector<Step>& steps, const Launch& launch) {
  for (const Step& step : steps) {
    const auto run = [&step](const Launch& each) {
      each.call.device.launch_with(step.kernel, step.schedule.invocations(each),
                                   step.arguments.bind(each));
    };
    if (step.schedule.repeat != nullptr) {
      step.schedule.repeat(launch, run);
    } else {
      run(launch);
    }
  }
}

}  // namespace

Step Step::trace(const KernelHeader& header, const std::string& label,
                 const std::function<Schedule(ArgumentList&)>& body) {
  ArgumentList arguments;
  Schedule schedule;
  const Kernel kernel(header, [&] { schedule = body(arguments); });
  return {label.empty() ? kernel : runtime::labelled(label, kernel), arguments, schedule};
}

std::vector<AnyBuffer> Plan::allocate_scratch(const Layout& layout, const Device& device) const {
  std::vector<AnyBuffer> buffers;
  for (const ScratchBuffer& buffer : scratch) {
    u64 size = 0;
    for_each_box(layout, largest_box(layout),
                 [&](const Layout& box) { size = std::max(size, buffer.size(box)); });
    buffers.push_back(device.empty(buffer.dtype, size));
  }
  return buffers;
}

void Plan::prepare(const Layout& layout, const FillCall& call) const {
  const ir::DefaultFloatMode float_mode;
  for (const Step& step : steps) {
    call.device.prepare(step.kernel);
    if (step.schedule.reserve != nullptr) {
      step.schedule.reserve(call.device);
    }
    if (layout.count() > 0) {
      step.arguments.bind({call, layout, call.out.argument(), 0, ScratchArguments()});
    }
  }
}

void Plan::run(Layout& layout, const FillCall& call, std::span<const AnyBuffer> buffers) const {
  if (layout.count() == 0) {
    return;
  }
  const ir::DefaultFloatMode float_mode;
  Argument out = call.out.argument();
  if (signature.pattern == Pattern::flat) {
    out.offset += layout.starts[out_cursor] * size_of(out.dtype);
    out.size = layout.count();
    runtime::for_each_part(out, [&](const Argument& part, u64 done) {
      run_steps(steps, {call, layout, part, layout.starts[index_cursor] + done});
    });
    return;
  }
  if (signature.pattern == Pattern::scattered) {
    follow_memory(layout);
  } else if (signature.blocks) {
    signature.blocks->plan(layout);
  }
  for_each_box(layout, largest_box(layout), [&](const Layout& box) {
    ScratchArguments slices;
    for (std::size_t k = 0; k < scratch.size(); ++k) {
      slices.at(k) = buffers[k].slice(0, scratch[k].size(box)).argument();
    }
    run_steps(steps, {call, box, out, 0, slices});
  });
}

}  // namespace variate::sampling
