// Math functions and rounding modes over many inputs. Each thread writes one record.

#define FOUR_WAYS(name, ...) \
  name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_rd(__VA_ARGS__), name##_ru(__VA_ARGS__)

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T, int N>
__device__ void record(T* out, const T (&values)[N]) {
  for (int k = 0; k < N; ++k) out[thread() * N + k] = values[k];
}

__global__ void float_roundings(const float* in, float* out) {
  const float a = in[3 * thread()], b = in[3 * thread() + 1], c = in[3 * thread() + 2];
  record(out, {FOUR_WAYS(__fadd, a, b), FOUR_WAYS(__fsub, a, b), FOUR_WAYS(__fmul, a, b),
               FOUR_WAYS(__fdiv, a, b), FOUR_WAYS(__frcp, a), FOUR_WAYS(__fsqrt, a),
               FOUR_WAYS(__fmaf, a, b, c)});
}

__global__ void double_roundings(const double* in, double* out) {
  const double a = in[3 * thread()], b = in[3 * thread() + 1], c = in[3 * thread() + 2];
  record(out, {FOUR_WAYS(__dadd, a, b), FOUR_WAYS(__dsub, a, b), FOUR_WAYS(__dmul, a, b),
               FOUR_WAYS(__ddiv, a, b), FOUR_WAYS(__drcp, a), FOUR_WAYS(__dsqrt, a),
               FOUR_WAYS(__fma, a, b, c)});
}

__global__ void rounded_conversions(const long long* in, double* out) {
  const long long n = in[thread()];
  record<double>(out,
                 {FOUR_WAYS(__int2float, int(n)), FOUR_WAYS(__uint2float, unsigned(n)),
                  FOUR_WAYS(__ll2float, n), FOUR_WAYS(__ull2float, n), FOUR_WAYS(__ll2double, n),
                  FOUR_WAYS(__ull2double, n), FOUR_WAYS(__double2float, __longlong_as_double(n))});
}

// x is in (0, 1).
template <class T>
__device__ void standard(T x, T* out) {
  const T wide = 20 * (x - T(0.5)), two = 2;
  record<T>(out, {sin(wide),      cos(wide),          tan(x),        asin(x),    acos(x),
                  atan(wide),     atan2(wide, x),     sinh(wide),    cosh(wide), tanh(wide),
                  asinh(wide),    acosh(two + x),     atanh(x),      exp(wide),  exp2(wide),
                  exp10(x),       expm1(x),           log(x),        log2(x),    log10(x),
                  log1p(x),       pow(x, wide),       sqrt(x),       rsqrt(x),   cbrt(wide),
                  hypot(x, wide), erf(wide),          erfc(x),       tgamma(x),  lgamma(x / 2),
                  fmod(wide, x),  remainder(wide, x), round(wide),   rint(wide), floor(wide),
                  ceil(wide),     trunc(wide),        fdim(wide, x), logb(x)});
}

__global__ void standard_floats(const float* in, float* out) { standard(in[thread()], out); }
__global__ void standard_doubles(const double* in, double* out) { standard(in[thread()], out); }

#define SPECIAL(T, f)                                                                     \
  const T x = in[thread()], wide = 20 * (x - T(0.5)), tiny = ldexp(x, -(thread() % 100)); \
  const T list[] = {x, wide, 3};                                                          \
  record<T>(out, {sinpi##f(wide),                                                         \
                  cospi##f(wide),                                                         \
                  erfinv##f(2 * x - 1),                                                   \
                  erfinv##f(tiny),                                                        \
                  erfcinv##f(2 * x),                                                      \
                  erfcinv##f(tiny),                                                       \
                  erfcx##f(wide / 2),                                                     \
                  erfcx##f(64 * x),                                                       \
                  normcdf##f(wide),                                                       \
                  normcdfinv##f(x),                                                       \
                  normcdfinv##f(tiny),                                                    \
                  rcbrt##f(wide),                                                         \
                  rhypot##f(x, wide),                                                     \
                  norm3d##f(x, wide, 3),                                                  \
                  rnorm3d##f(x, wide, 3),                                                 \
                  norm4d##f(x, wide, 3, 1),                                               \
                  norm##f(3, list),                                                       \
                  rnorm##f(3, list),                                                      \
                  cyl_bessel_i0##f(4 * wide),                                             \
                  cyl_bessel_i1##f(4 * wide),                                             \
                  j0##f(x),                                                               \
                  j1##f(x),                                                               \
                  y0##f(x / 2),                                                           \
                  y1##f(x)})

__global__ void special_floats(const float* in, float* out) { SPECIAL(float, f); }
__global__ void special_doubles(const double* in, double* out) { SPECIAL(double, ); }

__global__ void fast_floats(const float* in, float* out) {
  const float x = in[thread()];
  float s, c;
  __sincosf(x, &s, &c);
  record(out, {__sinf(x), __cosf(x), __tanf(x), s, c, __expf(x), __exp10f(x), __logf(x), __log2f(x),
               __log10f(x), __powf(x, 1.5f), __fdividef(1, x), __frsqrt_rn(x)});
}
