// From the function for one thread of each kernel to what the runtime calls.
#pragma once

#include "targets/cpu/compile/grid/shared_memory.h"

namespace jitrun::cpu {

/// A kernel in the IR. What follows `shared` is filled in as its entries are made.
struct GridKernel {
  std::string name;
  /// `void (const abi::Slot*)`, with the primitives still as calls.
  llvm::Function* thread;
  unsigned most_threads;
  SharedLayout shared{};

  llvm::Function* one_lane = nullptr;
  llvm::Function* gang = nullptr;
  bool one_lane_suspends = false;
  bool gang_runs_block = false;
};

/// The functions with primitives that could not be inlined into a thread.
struct OutlinedHelpers {
  bool exist = false;
  bool suspend = false;
};

/// The parameters of an abi::RowEntry.
namespace row_entry {
enum : unsigned { arguments, block, x_first, x_last, y, z };
}

/// A copy of a thread's function with those parameters.
llvm::Function* copy_as_entry(llvm::Function& thread, const llvm::Twine& name,
                              llvm::SmallVectorImpl<llvm::ReturnInst*>& returns);
bool is_entry(const llvm::Function& function);

struct FramedBody {
  llvm::BasicBlock* start;  ///< Ends what all threads share: reading the arguments.
  llvm::BasicBlock* body;
  llvm::BasicBlock* done;  ///< Where the body goes instead of returning.
};

/// Splits an entry into the three parts of a FramedBody, so that the caller can wrap the body in a
/// loop or a guard. The caller must add terminators to `start` and `done`.
FramedBody frame_body(llvm::Function& entry, llvm::ArrayRef<llvm::ReturnInst*> returns);

/// Lowers the primitives of every function that is not one of `threads`.
OutlinedHelpers lower_helpers(llvm::Module& module, llvm::ArrayRef<llvm::Function*> threads);

/// Makes an abi::RowEntry that runs one thread at a time, from a copy of the thread's function.
void add_one_lane_entry(GridKernel& kernel, const OutlinedHelpers& helpers);

/// Exports abi::kernels_symbol, and erases the threads' functions.
void export_kernels(llvm::Module& module, llvm::ArrayRef<GridKernel> kernels);

}  // namespace jitrun::cpu
