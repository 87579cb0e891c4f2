#pragma once

// Writes a row of results for each `<<`, with a column for each thread of the block.
class Rows {
 public:
  __device__ explicit Rows(long long* out) : cell_(out + threadIdx.x) {}

  __device__ void operator<<(long long value) {
    *cell_ = value;
    cell_ += blockDim.x;
  }

 private:
  long long* cell_;
};
