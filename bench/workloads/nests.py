"""The everyday nested loops of kernels/nests/, and their sizes. peers/nests/ makes the arrays.

Most sizes are ones that no tile divides. All data are `float`, but for indices and counts.
"""

from dataclasses import dataclass

Sizes = tuple[int, ...]


@dataclass(frozen=True)
class Nest:
    name: str
    on_gpu: Sizes
    on_cpu: Sizes
    about: str  # A format string of the sizes.
    file: str = ""  # In kernels/nests/, where it differs from the name.
    trial: str = ""  # The function in peers/nests/, where it differs from the file's name.


NESTS = [
    Nest("softmax", (8192, 4096), (1021, 4001), "Softmax of each row of {} x {}"),
    Nest("softmax-long", (64, 131072), (31, 131071), "Softmax of each row of {} x {}", "softmax"),
    Nest("layer-norm", (16381, 3000), (4093, 1000), "Layer norm of {} x {}, through helpers"),
    Nest("rms-norm", (65521, 776), (5003, 776), "RMS norm of {} x {}, as a template"),
    Nest("batch-norm", (100003, 300), (13001, 300), "Normalises each column of {} x {}"),
    Nest("column-sums", (262144, 128), (65521, 128), "Column sums of {} x {}"),
    Nest("argmax", (10007, 5003), (2003, 3001), "The place of each row's maximum in {} x {}"),
    Nest("cosine", (50021, 777), (5003, 777), "Cosines of {} pairs of {}, by `guvectorize`"),
    Nest(
        "distances",
        (6007, 5003, 50),
        (2003, 1501, 50),
        "From {} points to {} in {} dimensions, on pointers",
    ),
    Nest(
        "nearest-centre",
        (500009, 100, 30),
        (50021, 100, 30),
        "k-means: assigns {} points to {} centres in {} dimensions",
    ),
    Nest("nbody", (12007,), (3001,), "Forces between {} bodies; PyTorch uses two matrix products"),
    Nest("matvec", (8192, 8192), (3001, 4001), "A x, {} x {}"),
    Nest("matvec-transposed", (9001, 7001), (3001, 4001), "A^T x, {} x {}, on pointers"),
    Nest("spmv", (500009, 300), (50021, 300), "A x for {} sparse rows of 1 to {} elements"),
    Nest("matmul", (4096,), (1500,), "A B in i-j-k order, {0} x {0}"),
    Nest("matmul-transposed", (3001,), (1001,), "A B^T, {0} x {0}"),
    Nest(
        "matmul-batched",
        (500, 100, 70, 130),
        (100, 100, 70, 130),
        "{0} products of {1} x {2} and {2} x {3}",
    ),
    Nest(
        "triangular",
        (2048, 1024),
        (1001, 700),
        "A A^T for `j <= i`, {} x {}; PyTorch computes both halves",
    ),
    Nest("transpose", (7001, 9001), (2003, 3001), "A transposed copy of {} x {}"),
    Nest("conv1d", (10000019, 33), (1000003, 33), "Convolves {} samples with {} taps"),
    Nest("conv2d", (3001, 4001, 7), (1001, 1501, 7), "Convolves {0} x {1} pixels with {2} x {2}"),
    Nest(
        "conv-layer",
        (30, 58, 48, 72),
        (6, 58, 24, 40),
        "{0} images of {1} x {1}, from {2} channels to {3} by 3 x 3",
    ),
    Nest("stencil", (6007, 5003), (2003, 2001), "Five points over {} x {}"),
    Nest(
        "steps",
        (1000, 4096),
        (1000, 4096),
        "{} steps over {} cells; on a GPU, PyTorch replays a CUDA graph",
    ),
    Nest("histogram", (1 << 26,), (1 << 26,), "`atomicAdd` of {} bytes into 256 integer bins"),
    Nest(
        "histogram-float", (1 << 26,), (1 << 24,), "`atomicAdd` of {} weights into 256 `float` bins"
    ),
    Nest(
        "groups-few",
        (10000019, 10),
        (4000037, 10),
        "`atomicAdd` of {} values into {} groups",
        "group_sums",
    ),
    Nest(
        "groups-many",
        (30000001, 1000003),
        (4000037, 100003),
        "`atomicAdd` of {} values into {} groups",
        "group_sums",
    ),
    Nest(
        "gemm-ikj",
        (2000, 2300, 2600),
        (900, 1000, 1100),
        "PolyBench's gemm, {0} x {1} by {1} x {2}",
        trial="gemm",
    ),
    Nest(
        "gemm-ijk",
        (2000, 2300, 2600),
        (900, 1000, 1100),
        "The same product with `k` innermost, summed in `c(i, j)`",
        trial="gemm",
    ),
    Nest("atax", (5003, 7001), (3001, 4001), "PolyBench's A^T A x in one pass, {} x {}"),
    Nest("bicg", (5003, 7001), (3001, 4001), "PolyBench's A p and A^T r in one pass, {} x {}"),
    Nest("mvt", (7001,), (3001,), "PolyBench's x += A u and y += A^T v, {0} x {0}"),
    Nest("gesummv", (6007,), (2503,), "PolyBench's sum of A x and B x, {0} x {0}"),
    Nest(
        "syrk",
        (1900, 1000),
        (900, 700),
        "PolyBench's triangular update, {} x {}; PyTorch computes both halves",
    ),
    Nest("covariance", (2600, 1400), (1000, 700), "PolyBench's covariance of {} x {}"),
    Nest(
        "doitgen",
        (250, 220, 110),
        (100, 90, 110),
        "PolyBench's products in place, along the last axis of {} x {} x {}",
    ),
    Nest("jacobi-2d", (2801, 10), (1301, 10), "PolyBench's {1} double sweeps over {0} x {0}"),
]
