#pragma once

#include "variate/distributions/export/export_fill.hpp"
#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::sampling {

/// The launches that the fill makes on that kind of device.
std::vector<runtime::RecordedLaunch> record_fill(const FillSpec& fill, DeviceKind device);

/// Whether they are one launch, which writes nothing but its output.
bool stands_alone(const std::vector<runtime::RecordedLaunch>& launches);

/// Describes such a launch for an export, with the arguments that its caller may change.
runtime::Exported describe_launch(const FillSpec& fill, DeviceKind device,
                                  const runtime::RecordedLaunch& launch);

}  // namespace variate::sampling
