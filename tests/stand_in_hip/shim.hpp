// Makes emitted HIP into C++ for the host. It is read when a kernel is compiled, and includes
// nothing, to keep that quick.

#pragma once

#define __global__
#define __device__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(size)

#define EXPORTED extern "C" __attribute__((visibility("default")))

/// As in kernel.hpp.
struct Invocation {
  unsigned workgroup;
  unsigned lane;
  void (*barrier)();
};
static const Invocation* running;

#define __builtin_amdgcn_workgroup_id_x() (running->workgroup)
#define __builtin_amdgcn_workitem_id_x() (running->lane)
#define __builtin_amdgcn_s_barrier() running->barrier()
#define __builtin_amdgcn_fence(order, scope)

// Wavefronts have 64 lanes, which show each other their words between two barriers.
#define __builtin_amdgcn_mbcnt_lo(mask, sum) 0
#define __builtin_amdgcn_mbcnt_hi(mask, sum) (running->lane % 64)
static unsigned shown[1024];

static const unsigned* show(unsigned word) {
  shown[running->lane] = word;
  running->barrier();
  return &shown[running->lane / 64 * 64];
}

static unsigned long long hide(unsigned long long result) {
  running->barrier();
  shown[running->lane] = 0;
  return result;
}

static unsigned long long votes_of(const unsigned* words) {
  unsigned long long votes = 0;
  for (int lane = 0; lane < 64; ++lane) {
    votes |= (unsigned long long)words[lane] << lane;
  }
  return votes;
}
#define __builtin_amdgcn_ds_bpermute(address, x) hide(show(x)[(address) / 4])
#define __builtin_amdgcn_uicmp(a, b, predicate) hide(votes_of(show((a) != (b))))

// One invocation runs at a time.
template <class T>
T replace(T* cell, T x) {
  const T old = *cell;
  *cell = x;
  return old;
}
template <class T>
T wrapping_sum(T a, T b) {
  return T(0.5) == 0 ? T((unsigned long long)a + (unsigned long long)b) : a + b;
}
#define __hip_atomic_fetch_add(cell, x, ...) replace(cell, wrapping_sum(*(cell), x))
#define __hip_atomic_fetch_and(cell, x, ...) replace(cell, *(cell) & (x))
#define __hip_atomic_fetch_or(cell, x, ...) replace(cell, *(cell) | (x))
#define __hip_atomic_fetch_xor(cell, x, ...) replace(cell, *(cell) ^ (x))
#define __hip_atomic_fetch_min(cell, x, ...) replace(cell, (x) < *(cell) ? (x) : *(cell))
#define __hip_atomic_fetch_max(cell, x, ...) replace(cell, (x) > *(cell) ? (x) : *(cell))
#define __hip_atomic_exchange(cell, x, ...) replace(cell, x)
#define __hip_atomic_compare_exchange_strong(cell, expected, x, ...) \
  __atomic_compare_exchange_n(cell, expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

template <class T>
constexpr int size_code = sizeof(T);
template <class T>
constexpr int size_code<T*> = -1;

/// The bytes of each parameter, or -1 for a pointer, and then 0.
template <class... Parameters>
const int* sizes_of(void (*)(Parameters...)) {
  static const int sizes[] = {size_code<Parameters>..., 0};
  return sizes;
}

template <class T>
T from_word(unsigned long long word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

/// Braces evaluate their items in order, as a call does not.
template <class... Parameters>
void call(void (*kernel)(Parameters...), const unsigned long long* words) {
  struct Call {
    Call(void (*function)(Parameters...), Parameters... values) { function(values...); }
  };
  Call{kernel, from_word<Parameters>(*words++)...};
}

#define EXPORT_KERNEL(name)                                                                 \
  EXPORTED const int* name##_sizes() {                                                      \
    return sizes_of(variate::name);                                                         \
  }                                                                                         \
  EXPORTED void name##_run(const Invocation* invocation, const unsigned long long* words) { \
    running = invocation;                                                                   \
    call(variate::name, words);                                                             \
  }
