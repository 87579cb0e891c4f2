// Machine code loaded onto a GPU.
#pragma once

#include "targets/cuda/prelude/jitrun/cuda_abi.h"
#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

class Cubin {
 public:
  /// Throws TargetError, as for code of another architecture.
  Cubin(Device& device, const Artifact& artifact);

  // These need a Device::Scope.
  KernelHandle kernel(const std::string& symbol) const;
  void* variable(const std::string& symbol) const;
  /// If `stream` is being captured, keeps the code loaded for that graph. Throws TargetError if
  /// `entry` cannot be captured.
  void join_capture(const EntryPoint& entry, StreamHandle stream) const;

  /// Code that can fault has one record of it, so calls of such code take turns.
  bool can_fault() const { return fault_ != nullptr; }
  std::unique_lock<std::mutex> take_turn() const {
    return can_fault() ? std::unique_lock(turn_) : std::unique_lock<std::mutex>();
  }
  /// If the code can fault, waits for `stream`, and throws KernelError if it has. `axes` are those
  /// of the loop that ran, if it was one.
  void check_fault(std::string_view entry, const Invocation* invocation, StreamHandle stream,
                   std::span<const abi::gpu::Axis> axes = {}) const;

 private:
  Device& device_;
  std::shared_ptr<ModuleTag> module_;  // Unloading waits for the GPU, which may be running it.
  void* fault_ = nullptr;
  mutable std::mutex turn_;
};

/// A copy of `name` that is never freed, for Device::note_launch.
const char* lasting_name(const std::string& name);

}  // namespace jitrun::cuda
