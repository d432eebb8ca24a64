#include "variate/runtime/backends.hpp"

#include "variate/runtime/cuda/cuda_backend.hpp"
#include "variate/runtime/reference/reference_backend.hpp"

namespace variate::runtime {

std::span<const BackendEntry> backends() {
  static constexpr std::array table = {
      BackendEntry{"cuda", list_cuda, open_cuda},
      BackendEntry{"reference", list_reference, open_reference},
  };
  return table;
}

}  // namespace variate::runtime
