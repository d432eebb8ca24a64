#pragma once

#include "tools/python/binding/recent_calls.hpp"
#include "tools/python/binding/streams.hpp"

namespace variate::python {

/// The arguments of a distribution's function or method. Those that were left out are null.
struct CallArguments {
  std::array<nb::handle, max_params> params;
  /// The key, or the Generator.
  nb::handle source;
  nb::handle size;
  nb::handle dtype;
  nb::handle device;
  nb::handle out;
  nb::handle first;
  nb::handle shard;
  nb::handle engine;
  nb::handle math;
};

/// Does what variate/_sampling.py would, if the arguments are of the usual kinds: numbers, Arrays,
/// and plain arrays of NumPy and PyTorch. Otherwise it does nothing, and returns null. `streams` is
/// null for a function.
nb::object try_usual_call(const Family& family, const CallArguments& given, Streams* streams,
                          RecentCalls& recent);

}  // namespace variate::python
