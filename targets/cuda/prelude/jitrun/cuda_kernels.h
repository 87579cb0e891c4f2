// The prelude of `__global__` source, with a way to ask NVRTC about types.
//
// NVRTC tells nothing of a program but the mangled names of things that the host asks for. So the
// host asks for a variable whose template arguments are numbers that describe the types.
#pragma once

#include <jitrun/prelude.h>

typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned long ulong;

// As nvcc has them. The frontend puts the last two for `__typeof__`.
#define __linux__ 1
#define JITRUN_TYPE(...) ::jitrun::detail::NonDeduced<__VA_ARGS__>
#define JITRUN_TYPE_OF(...) ::jitrun::detail::referent_t<decltype((__VA_ARGS__))>

struct __half;
namespace std {
template <class T>
class complex;
}

namespace jitrun::detail {

const bool unit_stride = false;

#ifdef JITRUN_BOUNDSCHECK
inline long current_iteration() { return 0; }
#endif

template <long... Numbers>
struct Facts {};
template <class... Lists>
struct Answers {};
template <class Answer>
__device__ char ask;

// In the order of jitrun::DType.
enum : long { bool_code, signed_code, unsigned_code = 5, half_code = 9, record_code = 14 };

template <class T>
inline constexpr bool is_pointer = false;
template <class T>
inline constexpr bool is_pointer<T*> = true;

template <class T>
constexpr long dtype_code() {
  if constexpr (__is_enum(T)) {
    return dtype_code<__underlying_type(T)>();
  } else if constexpr (is_pointer<T>) {
    return dtype_code<uintptr_t>();
  } else if constexpr (is_same<T, bool>) {
    return bool_code;
  } else if constexpr (Integer<T> && sizeof(T) <= 8) {
    return (T(-1) < T(0) ? signed_code : unsigned_code) + (sizeof(T) > 1) + (sizeof(T) > 2) +
           (sizeof(T) > 4);
  } else {
    return half_code + (is_same<T, __half>                 ? 0
                        : is_same<T, float>                ? 1
                        : is_same<T, double>               ? 2
                        : is_same<T, std::complex<float>>  ? 3
                        : is_same<T, std::complex<double>> ? 4
                                                           : 5);
  }
}

// Facts<kind, read-only, rank or count, dtype, size, alignment>, in the order of Parameter::Kind.
template <long Kind, bool ReadOnly, long Count, class T>
struct Describe {
  using type = Facts<Kind, ReadOnly, Count, record_code, 0, 1>;  // void, or an incomplete type
};
template <long Kind, bool ReadOnly, long Count, class T>
  requires requires { sizeof(T); }
struct Describe<Kind, ReadOnly, Count, T> {
  using type = Facts<Kind, ReadOnly, Count, dtype_code<T>(), sizeof(T), alignof(T)>;
};

template <long Kind, bool ReadOnly, long Count, class T>
struct Elements : Describe<Kind, ReadOnly, Count, T> {};
template <long Kind, bool ReadOnly, long Count, class T>
struct Elements<Kind, ReadOnly, Count, const T> : Elements<Kind, true, Count, T> {};
template <long Kind, bool ReadOnly, long Count, class T>
struct Elements<Kind, ReadOnly, Count, volatile T> : Elements<Kind, ReadOnly, Count, T> {};
template <long Kind, bool ReadOnly, long Count, class T>
struct Elements<Kind, ReadOnly, Count, const volatile T> : Elements<Kind, true, Count, T> {};

template <long Kind, long Count, class T>
struct Flattened : Elements<Kind, false, Count, T> {};
template <long Kind, long Count, class T, size_t N>
struct Flattened<Kind, Count, T[N]> : Flattened<Kind, Count * N, T> {};

template <class T>
struct Passed : Elements<0, false, 0, T> {};
template <class T, int N>
struct Passed<ndarray<T, N>> : Elements<1, false, N, T> {};
template <class T>
struct Passed<T*> : Flattened<2, 0, T> {};

template <class... Parameters>
auto kernel_address(void (*kernel)(Parameters...)) -> decltype(kernel);
template <class... Parameters>
Answers<typename Passed<Parameters>::type...> parameters_of(void (*)(Parameters...));
template <class T>
using variable_facts = typename Flattened<0, 1, T>::type;

}  // namespace jitrun::detail
