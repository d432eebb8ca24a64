#pragma once

#include <string_view>

namespace variate::runtime {

/// The end of an error's message, on every back end.
inline constexpr std::string_view lost_device =
    "the device is lost until the program starts again, perhaps to a kernel that ran too long or "
    "left its buffers; try that on the device 'reference', which checks each access";

}  // namespace variate::runtime
