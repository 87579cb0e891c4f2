// Tensor cores, which the CPU lacks.
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

template <class Use, int M, int N, int K, class T, class Layout = void>
struct JITRUN_LACKS("tensor cores") fragment {
  static constexpr int num_elements = 1;
  T x[num_elements];
};

JITRUN_LACKS_FUNCTION(fill_fragment, "tensor cores")
JITRUN_LACKS_FUNCTION(load_matrix_sync, "tensor cores")
JITRUN_LACKS_FUNCTION(store_matrix_sync, "tensor cores")
JITRUN_LACKS_FUNCTION(mma_sync, "tensor cores")

}  // namespace nvcuda::wmma
