#include "variate/runtime/interop/versioned.hpp"

#include <fmt/core.h>

namespace variate::dlpack {
namespace {

/// DLManagedTensorVersioned, in every version 1.x.
struct Versioned {
  u32 major;
  u32 minor;
  void* manager;
  void (*deleter)(void*);
  u64 flags;
  DLTensor tensor;
};

}  // namespace

Contents unwrap(const DLManagedTensorVersioned* managed) {
  if (managed == nullptr) {
    throw InputError("a managed tensor is null; give the producer's");
  }
  const auto* versioned = reinterpret_cast<const Versioned*>(managed);
  if (versioned->major != 1) {
    throw InputError(fmt::format("a tensor is of DLPack {}.{}; ask its producer for version 1",
                                 versioned->major, versioned->minor));
  }
  return {versioned->tensor, versioned->flags};
}

void check_writable(u64 flags) {
  if ((flags & read_only) != 0) {
    throw InputError("the output is read-only; give a tensor that may be written");
  }
  if ((flags & is_copied) != 0) {
    throw InputError("the output is a copy that its producer made; export it with no copy");
  }
}

}  // namespace variate::dlpack
