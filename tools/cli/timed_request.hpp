#pragma once

#include "tools/cli/request.hpp"

namespace variate::cli {

/// A fill that is to be timed, and its output.
struct TimedRequest {
  Request request;
  AnyTensor out;
};

/// Without a size among the arguments, it takes one well beyond the device's caches.
TimedRequest make_timed_request(const Arguments& arguments);

/// As the options that ask for it.
std::string tuning_text(const Tuning& tuning);

}  // namespace variate::cli
