// CUDA without jitrun: the floor that the GPU probes compare against.
#pragma once

#include <cuda.h>
#include <memory>
#include <string>

namespace bench::bare {

/// Throws unless the driver succeeded.
void check(CUresult status);

/// Makes the first GPU's primary context current for good. jitrun uses the same context, so
/// neither side has to switch to it.
void enter_context();

inline CUdeviceptr address(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

/// NVRTC's cubin for the first GPU, with NVRTC's own cache off.
std::string compile(const std::string& source);

/// An `extern "C"` kernel of a cubin.
class Kernel {
 public:
  Kernel(const std::string& cubin, const char* name);

  /// Queues one block on the default stream.
  void launch(unsigned threads, void** parameters) const {
    check(cuLaunchKernel(function_, 1, 1, 1, threads, 1, 1, 0, nullptr, parameters, nullptr));
  }

 private:
  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> module_{nullptr, cuModuleUnload};
  CUfunction function_ = nullptr;
};

}  // namespace bench::bare
