// The passes that turn the code for one thread of each `__global__` kernel into what the runtime
// calls. Each method is one, and they stand in their order.
#pragma once

#include "targets/cpu/compile/grid/gangs.h"

namespace jitrun::cpu {

class GridLowering {
 public:
  struct Kernel {
    std::string name;
    std::string thread_symbol;  ///< Of a `void (const abi::Slot*)`.
    std::optional<unsigned> launch_bound{};
    // What widen_gangs() finds.
    unsigned lanes = 1;
    std::string why_one_lane{};
  };

  /// `variables` are the symbols of the constants that hold the `__device__` variables' addresses.
  GridLowering(std::vector<Kernel> kernels, std::vector<std::string> variables)
      : kernels_(std::move(kernels)), variables_(std::move(variables)) {}

  const std::vector<Kernel>& kernels() const { return kernels_; }

  /// Erases the code and variables that no kernel uses, so that they cannot affect how one is run.
  void drop_unused(llvm::Module& module) const;
  /// Inlines whatever concerns other threads: primitives, shared memory, atomics.
  static void inline_collectives(llvm::Module& module);
  void place_shared_memory(llvm::Module& module);
  /// With `widens`, each kernel also gets an entry for a gang. Returns an error if some kernel has
  /// more static shared memory than a GPU would allow.
  std::optional<std::string> add_entries(llvm::Module& module, bool widens);
  void widen_gangs(codegen::Optimizer& optimizer);
  void finish_gangs();

 private:
  std::vector<llvm::Function*> threads(llvm::Module& module) const;

  std::vector<Kernel> kernels_;
  std::vector<std::string> variables_;
  std::vector<SharedLayout> layouts_;
  std::vector<GangEntry> gangs_;
};

}  // namespace jitrun::cpu
