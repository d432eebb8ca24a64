#include "variate/distributions/fill/plan/plan.hpp"

#include <memory_resource>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/label.hpp"
#include "variate/runtime/core/parts.hpp"
#include "variate/runtime/core/scratch.hpp"

namespace variate::sampling {
namespace {

using runtime::Argument;
using ScratchArguments = std::array<Argument, 4>;

void run_step(const Step& step, const Launch& launch) {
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

/// The box that needs the most scratch memory.
Layout largest_of(const Layout& layout, u64 most) {
  std::optional<Layout> largest;
  for_each_box(layout, most, [&](const Layout& box) {
    if (!largest || box.count() > largest->count()) {
      largest = box;
    }
  });
  return *largest;
}

Argument copy_of(const Array& array, runtime::Scratch& pool) {
  const AnyBuffer copy = pool.take(array.dtype(), array.size());
  copy.write_bytes(
      {static_cast<const std::byte*>(array.data()), array.size() * size_of(array.dtype())});
  return copy.argument();
}

void run_box(const Plan& plan, const Layout& box, const FillCall& call, const OwnScratch* own) {
  runtime::Scratch pool(call.device);
  // A fill allocates nothing once it is warm.
  alignas(AnyBuffer) std::array<std::byte, std::tuple_size_v<ScratchArguments> * sizeof(AnyBuffer)>
      room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<AnyBuffer> buffers(&memory);
  buffers.reserve(plan.scratch.size());
  ScratchArguments arguments;
  for (const auto& [dtype, size, is_zeros] : plan.scratch) {
    buffers.push_back(own != nullptr ? own->buffers[buffers.size()].slice(0, size(box))
                                     : pool.take(dtype, size(box), is_zeros));
    arguments.at(buffers.size() - 1) = buffers.back().argument();
  }
  for (const Step& step : plan.steps) {
    run_step(step, {call, box, call.out.argument(), 0, arguments});
    if (plan.algorithm != nullptr && &step == &plan.steps.front()) {
      own != nullptr ? own->algorithm.play() : plan.algorithm(box, buffers);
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

OwnScratch Plan::allocate_scratch(const Layout& layout, const Device& device) const {
  const ir::DefaultFloatMode float_mode;
  const Layout box = largest_of(layout, largest_box(layout));
  OwnScratch own;
  for (const auto& [dtype, size, is_zeros] : scratch) {
    own.buffers.push_back(device.empty(dtype, size(box)));
    if (is_zeros) {
      // A write is complete on return, so any stream may follow it.
      Buffer<u64>(own.buffers.back()).write(std::vector<u64>(size(box)));
    }
  }
  if (algorithm != nullptr && box.count() > 0) {
    own.algorithm = runtime::Tape::record([&] { algorithm(box, own.buffers); });
  }
  return own;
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

void Plan::run(Layout& layout, const FillCall& call, const OwnScratch* own) const {
  if (layout.count() == 0) {
    return;
  }
  const ir::DefaultFloatMode float_mode;
  if (signature.pattern == Pattern::flat) {
    Argument out = call.out.argument();
    out.offset += layout.starts[out_cursor] * size_of(out.dtype);
    out.size = layout.count();
    runtime::for_each_part(out, [&](const Argument& part, u64 done) {
      run_step(steps.front(), {call, layout, part, layout.starts[index_cursor] + done});
    });
    return;
  }
  if (signature.pattern == Pattern::scattered) {
    follow_memory(layout);
  } else if (signature.special.blocks) {
    signature.special.blocks->plan(layout);
  }
  runtime::Scratch pool(call.device);
  FillCall with_copies = call;
  for (std::size_t k = 0; k < call.distribution.params().size(); ++k) {
    if (signature.params[k].kind == ParamSource::Kind::borrowed &&
        call.device.info().kind == DeviceKind::gpu) {
      with_copies.copies[k] = copy_of(call.distribution.params()[k].array(), pool);
    }
  }
  for_each_box(layout, largest_box(layout),
               [&](const Layout& box) { run_box(*this, box, with_copies, own); });
}

}  // namespace variate::sampling
