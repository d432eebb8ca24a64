#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The part of XLA's foreign function interface that we use, as xla/ffi/api/c_api.h lays it out in
/// version 0.3. It is declared here so that the package builds without JAX. A test compares the
/// two.
namespace variate::python::xla {

inline constexpr int major_version = 0;
inline constexpr int minor_version = 3;

inline constexpr int metadata_extension = 1;
inline constexpr int string_attribute = 4;
inline constexpr int invalid_argument = 3;
inline constexpr int internal_error = 13;

enum class ElementType : int {
  pred = 1,
  s8 = 2,
  s16 = 3,
  s32 = 4,
  s64 = 5,
  u8 = 6,
  u16 = 7,
  u32 = 8,
  u64 = 9,
  f16 = 10,
  f32 = 11,
  f64 = 12,
  bf16 = 16,
  f8e5m2 = 19,
  f8e4m3fn = 20,
};

struct Error;
struct Context;

struct Extension {
  std::size_t struct_size;
  int type;
  Extension* next;
};

/// What every other struct starts with.
struct Header {
  std::size_t struct_size;
  Extension* extension;
};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  std::size_t struct_size;
  Version version;
  std::uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Buffer {
  Header header;
  ElementType type;
  void* data;
  std::int64_t rank;
  std::int64_t* dims;
};

struct Bytes {
  const char* data;
  std::size_t size;
};

struct Buffers {
  Header header;
  std::int64_t size;
  int* types;
  Buffer** items;
};

struct Attributes {
  Header header;
  std::int64_t size;
  int* types;
  Bytes** names;
  void** items;
};

struct ErrorArguments {
  Header header;
  const char* message;
  int code;
};

struct StreamArguments {
  Header header;
  Context* context;
  void* stream;
};

struct OrdinalArguments {
  Header header;
  Context* context;
  std::int32_t ordinal;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(ErrorArguments*);
  std::array<void*, 3> unused_before_stream;
  Error* (*get_stream)(StreamArguments*);
  std::array<void*, 12> unused_before_ordinal;
  Error* (*get_device_ordinal)(OrdinalArguments*);
};

struct CallFrame {
  Header header;
  const Api* api;
  Context* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

using Handler = Error*(CallFrame* frame);

}  // namespace variate::python::xla
