#pragma once

#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/fill/plan/arguments.hpp"

namespace variate::sampling {

/// The table of a quasi-random engine, as a parameter of a fill's kernel.
class PointTable {
 public:
  PointTable(ArgumentList& arguments, const LineSampler& sampler)
      : sampler_(sampler), table_(arguments.declare<In<u32>>("directions", [](const Launch& at) {
          const FillOptions& options = at.call.options;
          const PointSet::Request request{*options.engine, at.box.dimensions, options.directions};
          return options.engine->points().table(request, at.call.device).argument();
        })) {}

  const PointSet& points() const { return sampler_.engine().points(); }

  PointSet::Axis axis(const KeyArg& key, Value<u32> dimension) const {
    return {sampler_.engine(), table_, key, dimension, sampler_.reader().wants_fair()};
  }

 private:
  const LineSampler& sampler_;
  In<u32> table_;
};

}  // namespace variate::sampling
