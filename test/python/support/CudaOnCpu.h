//===- CudaOnCpu.h - Runs CUDA source on the simulated GPU ------*- C++ -*-===//
//
// What mgb's CUDA source needs of the language, in terms of the threads of
// examples/driver. Each block runs on one thread of the host.
//
//===----------------------------------------------------------------------===//

#include <stddef.h>
#include <stdint.h>

size_t get_local_id(unsigned);
size_t get_group_id(unsigned);
size_t get_num_groups(unsigned);
void barrier(unsigned);
unsigned sub_group_shuffle_xor(unsigned value, unsigned mask);

#define __global__
#define __device__
#define __shared__ thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads)

__shared__ __align__(16) uint8_t mgb_shared[48 << 10];

struct Coordinate {
  uint32_t x;
};
#define threadIdx (Coordinate{uint32_t(get_local_id(0))})
#define blockIdx (Coordinate{uint32_t(get_group_id(0))})
#define gridDim (Coordinate{uint32_t(get_num_groups(0))})

#define __syncthreads() barrier(0)
#define __shfl_xor_sync(lanes, value, mask) sub_group_shuffle_xor(value, mask)
#define __threadfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define atomicAdd(address, x) __atomic_fetch_add(address, x, __ATOMIC_RELAXED)

#define __float_as_uint(x) __builtin_bit_cast(uint32_t, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define __double_as_longlong(x) __builtin_bit_cast(int64_t, x)
#define __longlong_as_double(x) __builtin_bit_cast(double, x)

#define DEFINE_ARITHMETIC(T, prefix)                                           \
  inline T prefix##add_rn(T x, T y) { return x + y; }                          \
  inline T prefix##sub_rn(T x, T y) { return x - y; }                          \
  inline T prefix##mul_rn(T x, T y) { return x * y; }                          \
  inline T prefix##div_rn(T x, T y) { return x / y; }                          \
  inline T prefix##sqrt_rn(T x) { return __builtin_elementwise_sqrt(x); }
DEFINE_ARITHMETIC(float, __f)
DEFINE_ARITHMETIC(double, __d)

// The instructions that the source writes as assembly.
inline float cvt_f32_f16(uint16_t x) { return __builtin_bit_cast(_Float16, x); }

inline uint16_t cvt_rn_f16_f32(float x) {
  return __builtin_bit_cast(uint16_t, _Float16(x));
}

inline uint16_t cvt_rn_bf16_f32(float x) {
  uint32_t bits = __float_as_uint(x);
  return x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <typename T>
T readSlot(const uint64_t *slot) {
  T value;
  __builtin_memcpy(&value, slot, sizeof value);
  return value;
}

/// Calls a kernel as the simulator does, with each argument in a slot.
template <typename... Arguments>
void callWithSlots(void (*kernel)(Arguments...), const uint64_t *slots) {
  struct InOrder {
    InOrder(decltype(kernel) callee, Arguments... all) { callee(all...); }
  };
  InOrder{kernel, readSlot<Arguments>(slots++)...};
}
