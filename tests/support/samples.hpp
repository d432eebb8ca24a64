#pragma once

#include <string>
#include <vector>

#include "variate/distributions/fill/fill.hpp"

namespace variate::test {

using Bytes = std::vector<std::byte>;

Bytes bytes_of(const AnyBuffer& buffer);
std::vector<double> numbers_of(const AnyBuffer& buffer);

/// A new buffer on `device`, filled.
AnyBuffer filled(const Device& device, const Distribution& distribution, DType dtype, u64 size,
                 Key key, const FillOptions& options = {});

/// As in "gamma shape=2.5 scale=1 f32", for messages.
std::string label(const Distribution& distribution, DType dtype);

/// An engine whose every word is the seed's low half, for feeding samplers chosen words.
const Engine& constant_engine();

/// The message of the InputError that `action` throws, or "nothing was thrown".
std::string input_error(const std::function<void()>& action);

}  // namespace variate::test
