#include "variate/runtime/interop/dlpack.hpp"

#include <cstring>

#include <fmt/format.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/host_device.hpp"
#include "variate/runtime/backends/stream_gpu/gpu_backend.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/interop/versioned.hpp"
#include "variate/runtime/interop/vulkan_adoption.hpp"

namespace variate::dlpack {
namespace {

using runtime::Platform;

/// kDLBool, which came with DLPack 0.8.
constexpr u8 bool_code = 6;
/// kDLFloat8_e4m3fn and kDLFloat8_e5m2, which came with DLPack 1.1.
constexpr u8 e4m3_code = 10;
constexpr u8 e5m2_code = 12;

/// A newer producer may use a number that this dlpack.h's enum cannot hold.
int type_number(const DLDevice& place) {
  int number = 0;
  std::memcpy(&number, &place.device_type, sizeof number);
  return number;
}

Platform platform_of(DLDevice place) {
  switch (type_number(place)) {
    case kDLCPU:
    case kDLCUDAHost:
    case kDLROCMHost: return Platform::cpu;
    case kDLCUDA:
    case kDLCUDAManaged: return Platform::cuda;
    case kDLROCM: return Platform::hip;
    default:
      throw InputError(fmt::format(
          "a tensor is on DLPack's device type {}; give one on the CPU, CUDA, ROCm or Vulkan",
          type_number(place)));
  }
}

Shape shape_of(const DLTensor& tensor) {
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    throw InputError(fmt::format("a tensor has {} axes and {} shape; give a length for each axis",
                                 tensor.ndim, tensor.shape == nullptr ? "a null" : "a"));
  }
  ir::check_rank(tensor.ndim);
  Shape shape;
  for (const i64 length : std::span(tensor.shape, tensor.ndim)) {
    if (length < 0) {
      throw InputError(fmt::format("a tensor has an axis of length {}; give 0 or more", length));
    }
    shape.push_back(length);
  }
  return shape;
}

/// How many elements a tensor reaches before and after the one whose indices are all 0.
struct Reach {
  u64 before = 0;
  u64 after = 0;
};

Reach reach_of(const Shape& shape, const Strides& strides) {
  constexpr u64 limit = u64{1} << 59;
  Reach reach;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto stride = static_cast<u64>(strides[axis]);
    const u64 step = strides[axis] < 0 ? -stride : stride;
    u64& side = strides[axis] < 0 ? reach.before : reach.after;
    if (step != 0 && shape[axis] - 1 > (limit - side) / step) {
      throw InputError(fmt::format(
          "a tensor of shape {} with strides ({}) overflows the address space; give strides in "
          "elements",
          shape_text(shape), fmt::join(strides, ", ")));
    }
    side += (shape[axis] - 1) * step;
  }
  return reach;
}

AnyTensor view(const DLTensor& tensor, const Device& device, u64 data) {
  const DType dtype = dtype_of(tensor.dtype);
  const Shape shape = shape_of(tensor);
  const Strides strides = tensor.strides == nullptr
                              ? row_major(shape)
                              : Strides(std::span<const i64>(tensor.strides, shape.size()));
  if (element_count(shape) == 0) {
    return {device.empty(dtype, 0), shape, strides};
  }
  if (data == 0) {
    throw InputError(fmt::format("a tensor of shape {} has a null data pointer; allocate it first",
                                 shape_text(shape)));
  }
  const Reach reach = reach_of(shape, strides);
  const u64 lowest = data + tensor.byte_offset - reach.before * size_of(dtype);
  return {runtime::buffer_at(device, lowest, dtype, reach.before + 1 + reach.after), shape, strides,
          reach.before};
}

AnyTensor borrow_vulkan(const DLTensor& tensor, const Device& device) {
  const auto range = runtime::vulkan::range_of(device, tensor.data);
  AnyTensor borrowed = view(tensor, device, range.address);
  const u64 lead = borrowed.origin() * size_of(borrowed.dtype());
  range.check_holds(range.address + tensor.byte_offset - lead, borrowed.buffer().size_bytes());
  return borrowed;
}

AnyTensor borrow_on(const DLTensor& tensor, const Device& device) {
  if (type_number(tensor.device) == kDLVulkan && tensor.data != nullptr) {
    return borrow_vulkan(tensor, device);
  }
  AnyTensor borrowed = view(tensor, device, reinterpret_cast<std::uintptr_t>(tensor.data));
  const auto* gpu =
      dynamic_cast<const runtime::stream_gpu::GpuBackend*>(&runtime::backend_of(device));
  if (gpu != nullptr) {
    const ir::DefaultFloatMode float_mode;
    gpu->check_reach(borrowed.buffer().argument(), type_number(tensor.device) == kDLCUDAManaged);
  }
  return borrowed;
}

}  // namespace

DLDataType type_of(DType dtype) {
  u8 code = is_signed(dtype) ? kDLInt : kDLUInt;
  if (dtype == DType::boolean) {
    code = bool_code;
  } else if (is_fp8(dtype)) {
    code = dtype == DType::e4m3 ? e4m3_code : e5m2_code;
  } else if (is_float(dtype)) {
    code = dtype == DType::bf16 ? kDLBfloat : kDLFloat;
  }
  return {.code = code, .bits = static_cast<u8>(8 * size_of(dtype)), .lanes = 1};
}

DType dtype_of(DLDataType type) {
  for (const DType dtype : all_dtypes) {
    const DLDataType known = type_of(dtype);
    if (known.code == type.code && known.bits == type.bits && known.lanes == type.lanes) {
      return dtype;
    }
  }
  throw InputError(fmt::format(
      "a tensor has DLPack's type code {} with {} bits and {} lanes; give bools, integers, "
      "real floats of 16 bits or more, float8_e4m3fn or float8_e5m2, in one lane",
      type.code, type.bits, type.lanes));
}

Device device_of(DLDevice place) {
  if (type_number(place) == kDLVulkan) {
    return runtime::vulkan::adopted_device(place.device_id);
  }
  const Platform platform = platform_of(place);
  return runtime::host_device(platform, platform == Platform::cpu ? 0 : place.device_id);
}

AnyTensor borrow(const DLTensor& tensor) {
  return borrow_on(tensor, device_of(tensor.device));
}

AnyTensor borrow(const DLTensor& tensor, const Device& device) {
  const bool is_on_host =
      type_number(tensor.device) != kDLVulkan && platform_of(tensor.device) == Platform::cpu;
  if (is_on_host ? device.info().kind == DeviceKind::gpu : device != device_of(tensor.device)) {
    throw InputError(fmt::format(
        "a tensor is on {}, but the work is on {}; put both on one device, in one context",
        is_on_host ? "the CPU" : device_of(tensor.device).info().name, device.info().name));
  }
  return borrow_on(tensor, device);
}

AnyTensor borrow_output(const DLManagedTensorVersioned* managed) {
  const Contents contents = unwrap(managed);
  check_writable(contents.flags);
  return borrow(contents.tensor);
}

AnyTensor outline(const DLTensor& tensor) {
  return view(tensor, device_of(tensor.device), u64{1} << 62);
}

}  // namespace variate::dlpack
