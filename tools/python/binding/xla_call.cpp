#include "tools/python/binding/xla_call.hpp"

#include <fmt/core.h>

#include "tools/python/binding/fork_gate.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/runtime/core/address_space.hpp"

namespace variate::python::xla {
namespace {

DType dtype_of(ElementType type) {
  switch (type) {
    case ElementType::pred: return DType::boolean;
    case ElementType::s8: return DType::i8;
    case ElementType::s16: return DType::i16;
    case ElementType::s32: return DType::i32;
    case ElementType::s64: return DType::i64;
    case ElementType::u8: return DType::u8;
    case ElementType::u16: return DType::u16;
    case ElementType::u32: return DType::u32;
    case ElementType::u64: return DType::u64;
    case ElementType::f16: return DType::f16;
    case ElementType::bf16: return DType::bf16;
    case ElementType::f32: return DType::f32;
    case ElementType::f64: return DType::f64;
    case ElementType::f8e5m2: return DType::e5m2;
    case ElementType::f8e4m3fn: return DType::e4m3;
  }
  throw InputError("an operand is of a type that Variate lacks; cast it to float32");
}

/// XLA refuses a handler that is newer than itself. What we use is as old as version 0.1.
void report_version(const CallFrame& frame) {
  Metadata& metadata = *reinterpret_cast<MetadataExtension*>(frame.header.extension)->metadata;
  metadata.version = {.header = {sizeof(Version), nullptr},
                      .major = major_version,
                      .minor = std::min(minor_version, frame.api->version.minor)};
  metadata.traits = 0;
}

Error* make_error(const CallFrame& frame, int code, const char* message) {
  ErrorArguments arguments{{sizeof arguments, nullptr}, message, code};
  return frame.api->create_error(&arguments);
}

Error* run(const CallFrame& frame, Platform platform, void (*work)(const Call& call)) {
  StreamArguments stream{{sizeof stream, nullptr}, frame.context, nullptr};
  OrdinalArguments ordinal{{sizeof ordinal, nullptr}, frame.context, 0};
  if (platform != Platform::cpu) {
    if (Error* error = frame.api->get_stream(&stream)) {
      return error;
    }
    if (Error* error = frame.api->get_device_ordinal(&ordinal)) {
      return error;
    }
  }
  const ForkGuard guard;
  const Call call(frame, runtime::host_device(platform, ordinal.ordinal));
  const Guest guest(call.device(), {.stream = stream.stream});
  work(call);
  return nullptr;
}

}  // namespace

AnyTensor Call::operand(std::size_t place) const {
  return borrow(frame_.operands, place, std::nullopt);
}

AnyTensor Call::result(std::size_t place) const {
  return borrow(frame_.results, place, std::nullopt);
}

AnyTensor Call::wide_operand(std::size_t place, DType dtype) const {
  return borrow(frame_.operands, place, dtype);
}

AnyTensor Call::wide_result() const {
  return borrow(frame_.results, 0, DType::u64);
}

AnyTensor Call::borrow(const Buffers& buffers, std::size_t place, std::optional<DType> wide) const {
  if (place >= static_cast<std::size_t>(buffers.size)) {
    throw InputError("a custom call has too few operands; make it with variate.jax");
  }
  const Buffer& buffer = *buffers.items[place];
  Shape shape;
  for (const i64 length : std::span(buffer.dims, buffer.rank)) {
    shape.push_back(length);
  }
  if (wide) {
    if (buffer.type != ElementType::u32 || shape.empty()) {
      throw InputError("a custom call's keys are not of uint32; make them with variate.jax.key");
    }
    shape.back() /= 2;
  }
  const DType dtype = wide ? *wide : dtype_of(buffer.type);
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.data);
  return {runtime::buffer_at(device_, address, dtype, element_count(shape)), shape};
}

std::optional<std::string_view> Call::find_attribute(std::string_view name) const {
  const Attributes& all = frame_.attributes;
  for (i64 k = 0; k < all.size; ++k) {
    if (std::string_view(all.names[k]->data, all.names[k]->size) == name &&
        all.types[k] == string_attribute) {
      const auto* bytes = static_cast<const Bytes*>(all.items[k]);
      return std::string_view(bytes->data, bytes->size);
    }
  }
  return std::nullopt;
}

std::string_view Call::attribute(std::string_view name) const {
  const std::optional<std::string_view> found = find_attribute(name);
  if (!found) {
    throw InputError(fmt::format("a custom call lacks its {}; make it with variate.jax", name));
  }
  return *found;
}

Error* handle(const CallFrame& frame, Platform platform, void (*work)(const Call& call)) {
  if (frame.header.extension != nullptr && frame.header.extension->type == metadata_extension) {
    report_version(frame);
    return nullptr;
  }
  try {
    return run(frame, platform, work);
  } catch (const InputError& error) {
    return make_error(frame, invalid_argument, error.what());
  } catch (const std::exception& error) {
    return make_error(frame, internal_error, error.what());
  }
}

}  // namespace variate::python::xla
