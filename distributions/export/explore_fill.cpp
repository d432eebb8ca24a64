#include "variate/distributions/export/explore_fill.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/distributions/export/recorded_fill.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/inspect/explore/page.hpp"

namespace variate {
namespace {

/// Unrolling a long sampler further would only make its page large and slow.
constexpr std::size_t longest_body_offered = 2000;

std::string summary_of(const Description& description) {
  std::string text = description.summary;
  for (const auto& [label, part] :
       {std::pair("Support", description.support), std::pair("Method", description.method)}) {
    text += part.empty() ? "" : fmt::format("{}{}: {}", text.empty() ? "" : ". ", label, part);
  }
  return text.empty() ? text : text + ".";
}

runtime::Samples sample_on_cpu(const FillSpec& spec) {
  const AnyBuffer out = Device::open("cpu").empty(spec.dtype, element_count(spec.shape));
  fill(AnyTensor(out, spec.shape), spec.distribution, spec.key, spec.options);
  std::string bytes(out.size() * size_of(spec.dtype), '\0');
  out.read_bytes(std::as_writable_bytes(std::span(bytes)));
  return {spec.dtype, bytes};
}

/// The tuning that was asked for, and then the others that the page offers.
std::vector<Tuning> tunings_for(const FillSpec& fill) {
  const Tuning asked =
      fill_tuning(fill.distribution, fill.dtype, DeviceKind::gpu,
                  options_for_target(fill.distribution, fill.dtype, Target::wgsl, fill.options));
  std::vector<Tuning> tunings = {asked};
  for (const int line_size : {1, 4, 8, asked.line_size}) {
    for (const int unroll : {1, 2, 4, asked.unroll}) {
      if (line_size * unroll <= 32) {
        tunings.push_back({line_size, line_size * unroll, unroll, asked.workgroup_size});
      }
    }
  }
  return tunings;
}

/// Skips a tuning that a walk rounds to one that the page has already.
void add_variant(FillSpec fill, Tuning tuning, std::vector<runtime::PageVariant>& variants) {
  fill.options.tuning = tuning;
  const Tuning actual = fill_tuning(fill.distribution, fill.dtype, DeviceKind::gpu, fill.options);
  const decltype(KernelVariant::settings) settings = {
      {"Line size", std::to_string(actual.line_size)}, {"Unroll", std::to_string(actual.unroll)}};
  if (std::ranges::count(variants, settings, &KernelVariant::settings) > 0) {
    return;
  }
  const std::vector<runtime::RecordedLaunch> launches =
      sampling::record_fill(fill, DeviceKind::gpu);
  const Kernel& kernel = launches.front().kernel;
  if (!variants.empty() && kernel.program().kernel.instructions.size() > longest_body_offered) {
    return;
  }
  const std::string reason_for_brevity = fmt::format(
      "A page has this target only for the tuning that it was made with. For this one, make a page "
      "with --line-size {} --values-per-thread {} --unroll {}.",
      actual.line_size, actual.values_per_thread, actual.unroll);
  variants.push_back({{settings, kernel}, launches, variants.empty() ? "" : reason_for_brevity});
}

}  // namespace

std::string explore_fill(const FillSpec& fill) {
  const ir::DefaultFloatMode float_mode;
  const u64 count = element_count(fill.shape);
  if (count == 0 || count > max_explored_values) {
    throw InputError(
        fmt::format("a page cannot hold {} values; choose 1 to {}", count, max_explored_values));
  }
  const Description& description = fill.distribution.family().description;
  runtime::Page page{.title = sampling::call_text(fill.distribution),
                     .summary = summary_of(description),
                     .facts = {{"dtype", std::string(name_of(fill.dtype))},
                               {"engine", std::string(fill.options.engine->name)},
                               {"math", fill.options.math == Math::exact ? "exact" : "fast"},
                               {"seed", std::to_string(fill.key.seed)},
                               {"stream", std::to_string(fill.key.stream)},
                               {"first", std::to_string(fill.options.first)}},
                     .samples = sample_on_cpu(fill)};
  for (const Tuning& tuning : tunings_for(fill)) {
    try {
      add_variant(fill, tuning, page.variants);
    } catch (const KernelError&) {
      // A tuning that was not asked for may unroll a long sampler past the limit of a kernel.
      if (page.variants.empty()) {
        throw;
      }
    }
  }
  return runtime::html_of(page);
}

}  // namespace variate
