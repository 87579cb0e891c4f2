// Adds 1 to every element, in a plain loop.
//
//   jitrun run samples/increment.cpp a=ones:10000000 --target cuda
//
// The iterations are proven independent, so on "parallel" they are spread over the cores and on
// "cuda" over the GPU. To fix the target in the source, write [[jit(target="cuda")]].
[[jit]]
void increment(ndarray<double> a) {
  for (int64_t i = 0; i < a.size(); ++i) a[i] += 1;
}
