#include "variate/distributions/fill/tune.hpp"

#include <fmt/core.h>

#include "variate/distributions/fill/planner.hpp"
#include "variate/distributions/fill/tuning/remembered_tuning.hpp"
#include "variate/distributions/fill/tuning/tuning_search.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/core/variants.hpp"

namespace variate {
namespace {

sampling::TunedWork timed(const Device& device, const Tuning& tuning,
                          const std::function<void()>& launch) {
  const auto time = [=](int repeats) {
    return device.time([&] {
      for (int k = 0; k < repeats; ++k) {
        launch();
      }
    });
  };
  return {tuning, time};
}

}  // namespace

TuneResult tune(const AnyTensor& out, const Distribution& distribution, const FillOptions& options,
                double seconds) {
  const ir::DefaultFloatMode float_mode;
  if (options.tuning != Tuning{}) {
    throw InputError("the tuning is what is searched for; leave it out");
  }
  if (element_count(out.shape()) == 0) {
    throw InputError("a fill of no values has no speed; tune on an output of a typical size");
  }
  const PreparedFill present(out, distribution, options);
  const Device device = out.buffer().device();
  const Distribution resolved = distribution.resolved().value_or(distribution);
  const sampling::Layout layout =
      sampling::make_layout({out.shape(), out.strides(), out.origin()}, resolved, nullptr, options);
  const auto usual = sampling::find_plan(resolved, out.dtype(), device, layout, options);

  const auto prepare = [&](const Tuning& tuning) {
    FillOptions tuned = options;
    tuned.tuning = tuning;
    const PreparedFill fill(out, resolved, tuned);
    return timed(device, fill.tuning(), [fill, out] { fill.launch(out, Key{}); });
  };
  TuneResult result = sampling::search_tunings(usual->tuning, prepare, seconds, present.tuning());
  result.is_remembered = usual->remembered->set(device, result.best);
  return result;
}

Tunable::Tunable(Tuning usual, Build build) : usual_(usual), build_(std::move(build)) {
  // The name includes the usual kernel's IR, so that a changed kernel is tuned anew.
  remembered_ = std::make_shared<sampling::RememberedTuning>(
      fmt::format("{} {} {} {}\n{}", usual.line_size, usual.values_per_thread, usual.unroll,
                  usual.workgroup_size, ir::print(build_(usual).program())));
}

TuneResult Tunable::tune(const Device& device, const Launch& launch, double seconds) const {
  const ir::DefaultFloatMode float_mode;
  const auto prepare = [&](const Tuning& tuning) {
    const Kernel kernel = build_(tuning);
    device.prepare(kernel);
    return timed(device, tuning, [kernel, tuning, &launch] { launch(kernel, tuning); });
  };
  TuneResult result = sampling::search_tunings(usual_, prepare, seconds, tuning(device));
  result.is_remembered = remembered_->set(device, result.best);
  return result;
}

Tuning Tunable::tuning(const Device& device) const {
  return remembered_->on(device).value_or(usual_);
}

}  // namespace variate
