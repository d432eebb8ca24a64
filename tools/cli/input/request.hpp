#pragma once

#include "tools/cli/input/arguments.hpp"
#include "tools/cli/input/params.hpp"
#include "variate/distributions/export/export_fill.hpp"
#include "variate/distributions/fill/fill.hpp"

namespace variate::cli {

/// A fill as the command line asked for it, with everything checked that needs no device.
struct Request {
  Distribution distribution;
  DType dtype;
  Key key = {};
  FillOptions options = {};
  Shape shape = {};
  /// The product of the shape. Its bytes fit an i64.
  u64 count = 0;
  std::optional<std::string> device = {};
  DeviceOptions device_options = {};
  std::vector<ParamFile> files = {};

  u64 size_bytes() const { return count * size_of(dtype); }
};

/// Without a seed among the arguments, it takes a fresh one.
Request make_request(const Arguments& arguments);

/// Sets the shape for a `--size`, or for none, and starts it at `first_row` along its first axis.
void set_extent(Request& request, const std::optional<Shape>& size, u64 first_row);

Device open_device(const Request& request);

std::string_view math_name(Math math);

/// The fill that the arguments ask for, for a command that opens no device.
FillSpec fill_spec(const Arguments& arguments);

}  // namespace variate::cli
