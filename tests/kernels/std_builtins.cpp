// What a kernel has with no #include beyond standard C++: CUDA's min, max, atomics and annotations.

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

typedef unsigned int uint32_t;
typedef unsigned int uint;

template <class T, class U>
constexpr bool same = false;
template <class T>
constexpr bool same<T, T> = true;

static_assert(same<decltype(max(0, int64_t())), int64_t> && same<decltype(min(1, 1u)), unsigned>);
static_assert(same<decltype(min(1.f, 1.0)), double> && same<decltype(max(1.f, 0)), float>);
static_assert(same<decltype(min(short(), short())), int> && same<decltype(rsqrt(1.f)), float>);
static_assert(same<decltype(pow(1.f, 2)), float> && same<decltype(isnan(1.f)), int>);

struct Record {
  char tag;
  double values[2];
};
static_assert(offsetof(Record, values) == 8);

static __device__ __forceinline__ int first(const int* __restrict__ p) { return *p; }
__host__ __device__ __noinline__ int twice(int x) { return 2 * x; }

template <class T>
int check_arithmetic_atomics(T* x) {
  *x = 10;
  CHECK(atomicAdd(x, 5) == 10 && atomicSub(x, 3) == 15 && atomicExch(x, 7) == 12);
  CHECK(atomicMin(x, 9) == 7 && atomicMin(x, 4) == 7 && atomicMax(x, 2) == 4);
  CHECK(atomicMax(x, 8) == 4 && atomicCAS(x, 1, 2) == 8 && atomicCAS(x, 8, 6) == 8 && *x == 6);
  CHECK(atomicMin(x, T(-1)) == 6 && *x == (T(-1) < T(1) ? T(-1) : T(6)));
  return 0;
}

template <class T>
int check_integer_atomics(T* x) {
  *x = 0b1100;
  CHECK(atomicAnd(x, 0b0110) == 0b1100 && atomicOr(x, 1) == 0b0100 && atomicXor(x, 7) == 0b0101);
  CHECK(atomicInc(x, 3) == 2 && atomicInc(x, 3) == 3 && atomicDec(x, 3) == 0);
  CHECK(atomicDec(x, 3) == 3 && *x == 2);
  return check_arithmetic_atomics(x);
}

// `memory` is from the heap, because a GPU has no atomics on a thread's own variables.
int check_atomics(void* memory) {
  for (int line :
       {check_integer_atomics(new (memory) int), check_integer_atomics(new (memory) unsigned),
        check_integer_atomics(new (memory) long), check_integer_atomics(new (memory) unsigned long),
        check_integer_atomics(new (memory) long long),
        check_integer_atomics(new (memory) unsigned long long),
        check_arithmetic_atomics(new (memory) float),
        check_arithmetic_atomics(new (memory) double)}) {
    if (line != 0) return line;
  }
  return 0;
}

int check() {
  int a = 3, b = -4;
  CHECK(min(a, b) == -4 && max(0, int64_t(b)) == 0 && min(int64_t(1) << 40, a) == 3);
  CHECK(max(b, 1u) == 4294967292u && min(0.5f, 0.25) == 0.25 && max(a, 3.5) == 3.5);
  CHECK(min(NAN, 1.f) == 1 && max(2.0, NAN) == 2 && std::max(a, b) == 3);

  std::swap(a, b);
  CHECK(first(&a) == -4 && twice(b) == 6);

  double s, c;
  sincos(M_PI / 6, &s, &c);
  CHECK(fabs(s - 0.5) < 1e-15 && fabs(c * c - 0.75) < 1e-15);
  CHECK(fabs(rsqrt(4) - 0.5) < 1e-15 && fabsf(rsqrtf(0.25f) - 2) < 1e-6f);

  void* memory = malloc(8);
  CHECK(memory != NULL);
  const int line = check_atomics(memory);
  free(memory);
  return line;
}
