#pragma once

#include "tools/bench/contender.hpp"
#include "variate/distributions/fill/tune.hpp"

namespace variate::bench {

/// Variate's side of one row.
struct OwnWork {
  /// It uses the default tuning, whatever the autotuner has found.
  Contender contender;
  std::function<TuneResult(double seconds)> tune;
};

OwnWork own_fill(const Work& work);
/// The fill on each engine that may be the fastest. `method` goes into their names.
Contenders own_variants(Work work, std::string_view method);

/// Times the dropout of variate.torch on bf16 ones, of which 90% are kept.
OwnWork own_dropout(const Device& device, u64 size);

/// 256 rows of normal logits, which are `count` in all.
Work categorical_work(const Device& device, u64 count);

}  // namespace variate::bench
