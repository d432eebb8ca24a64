#include "variate/distributions/fill/plan.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/distributions/fill/walk.hpp"

namespace variate::sampling {
namespace {

/// All that shapes an engine's code. Its address would not do: a copy may lie where another did.
auto identity_of(const Engine& engine) {
  return std::tuple(engine.kind, engine.word, engine.block_words, engine.prefers_alias,
                    engine.is_scrambled, engine.has_biased_words,
                    reinterpret_cast<std::uintptr_t>(engine.block),
                    reinterpret_cast<std::uintptr_t>(engine.recurrence));
}

/// All that a fill's source depends on.
struct PlanKey {
  const Family* family;
  decltype(identity_of(Engine())) engine;
  DType dtype;
  DeviceKind device;
  Math math;
  Tuning tuning;
  std::array<std::optional<Number>, max_params> comptime = {};

  auto operator<=>(const PlanKey&) const = default;
};

/// Keeps the plans that were used last, so that ever new comptime numbers do not pile up kernels.
class PlanCache {
 public:
  std::shared_ptr<const Plan> find(const PlanKey& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      return nullptr;
    }
    found->second.last_use = ++clock_;
    return found->second.plan;
  }

  /// Returns the plan of another thread that came first, so that both share one compile.
  std::shared_ptr<const Plan> add(const PlanKey& key, std::shared_ptr<const Plan> plan) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= capacity) {
      const auto last_use = [](const auto& item) { return item.second.last_use; };
      entries_.erase(std::ranges::min_element(entries_, {}, last_use));
    }
    return entries_.try_emplace(key, Entry{std::move(plan), ++clock_}).first->second.plan;
  }

 private:
  static constexpr std::size_t capacity = 256;

  struct Entry {
    std::shared_ptr<const Plan> plan;
    u64 last_use;
  };

  std::mutex mutex_;
  std::map<PlanKey, Entry> entries_;
  u64 clock_ = 0;
};

std::vector<std::string> notes(const PlanKey& key, const Engine& engine, const Tuning& tuning) {
  const Description& description = key.family->description;
  std::vector<std::string> lines = {
      fmt::format("Fills out with {} values of {}, from the index first on. Engine: {}.",
                  name_of(key.dtype), description.name, engine.name),
      fmt::format("Line size {}, {} values per thread, unroll {}.", tuning.line_size,
                  tuning.values_per_thread, tuning.unroll),
      walk_for(engine).launch_rule(tuning)};
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    if (key.comptime[k]) {
      lines.push_back(fmt::format("Comptime: {} = {}.", description.params[k].name,
                                  static_cast<double>(*key.comptime[k])));
    }
  }
  return lines;
}

std::shared_ptr<const Plan> make_plan(const Distribution& distribution, const Engine& engine,
                                      const PlanKey& key) {
  const LineSampler sampler(distribution, key.dtype, engine);
  const Walk& walk = walk_for(engine);
  const Tuning tuning = walk.complete(key.tuning, sampler, key.device);
  const KernelHeader header{
      .name = fmt::format("fill_{}_{}", key.family->name(), name_of(key.dtype)),
      .workgroup_size = tuning.workgroup_size,
      .math = key.math,
      .notes = notes(key, engine, tuning)};
  const Kernel kernel(header, [&] { walk.trace(Skeleton(sampler, tuning)); });
  return std::make_shared<const Plan>(Plan{kernel, tuning, sampler.uses(), sampler.element_bits()});
}

}  // namespace

std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const FillOptions& options) {
  distribution.check(dtype);
  if (options.engine == nullptr) {
    throw InputError("the engine is null; leave it out, or take one from find_engine");
  }
  PlanKey key{&distribution.family(), identity_of(*options.engine), dtype, device, options.math,
              options.tuning};
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const Param& param = distribution.params()[k];
    if (!param.is_on_host()) {
      throw InputError(
          fmt::format("fill needs a number or Weights for {}; inside a kernel, use draw",
                      key.family->description.params[k].name));
    }
    if (param.is_comptime()) {
      key.comptime[k] = param.number();
    }
  }
  // Never destroyed: at exit, a driver may already be gone.
  static PlanCache& cache = *new PlanCache;
  const std::shared_ptr<const Plan> known = cache.find(key);
  return known ? known : cache.add(key, make_plan(distribution, *options.engine, key));
}

}  // namespace variate::sampling
