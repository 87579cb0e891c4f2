// The kernels of kernels/*.cu in OpenCL C, statement for statement.

kernel void saxpy(int n, float a, global const float* x, global float* y) {
  const int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

kernel void tiled_matmul(int n, global const float* a, global const float* b, global float* c) {
  enum { TILE = 16 };
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void tree_sum(global const float* values, global float* sums) {
  enum { BLOCK = 256 };
  local float partial[BLOCK];
  const int t = get_local_id(0);
  partial[t] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = BLOCK / 2; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}

kernel void scan(global const int* values, global int* sums) {
  enum { BLOCK = 256 };
  local int running[BLOCK];
  const int t = get_local_id(0), i = get_global_id(0);
  running[t] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < BLOCK; distance *= 2) {
    const int before = t >= distance ? running[t - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    running[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[i] = running[t];
}

kernel void transpose(int n, global const float* a, global float* turned) {
  enum { TILE = 32 };
  local float tile[TILE][TILE + 1];
  const int x = get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  const int first = get_local_id(1), step = get_local_size(1);
  for (int y = first; y < TILE; y += step) tile[y][x] = a[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = first; y < TILE; y += step) turned[(left + y) * n + top + x] = tile[x][y];
}

kernel void tiled_nbody(int n, global const float4* bodies, global float* acceleration) {
  enum { BLOCK = 128 };
  local float4 tile[BLOCK];
  const int t = get_local_id(0), i = get_global_id(0);
  const float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += BLOCK) {
    tile[t] = bodies[start + t];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < BLOCK; ++j) {
      const float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      const float squared = dx * dx + dy * dy + dz * dz + 1e-3f;
      const float pull = tile[j].w / (squared * sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

kernel void shared_histogram(int n, global const uchar* bytes, global int* counts) {
  local int bins[256];
  const int t = get_local_id(0), step = get_global_size(0);
  bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += step) atomic_add(&bins[bytes[i]], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[t], bins[t]);
}

kernel void mandelbrot(int width, int height, int limit, global int* counts) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= width || row >= height) return;
  const float cx = -2.0f + column * (3.0f / width), cy = -1.0f + row * (2.0f / height);
  float x = cx, y = cy;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4.0f) {
    const float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    ++steps;
  }
  counts[row * width + column] = steps;
}
