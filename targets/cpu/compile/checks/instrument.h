// What the two checks share: the accesses in the user's code, and calls of abi::Checks.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <map>

#include "targets/cpu/check_abi.h"

namespace jitrun::cpu {

using llvm::Function;  // Not the public API's.
using llvm::Module;

/// One access to memory. A memcpy makes two: a read and a write.
struct MemoryAccess {
  llvm::Instruction* instruction;
  llvm::Value* pointer;
  llvm::Value* size;
  bool reads;
  bool writes;
};

/// The accesses that `instruction` makes, whether it is the user's or the prelude's.
llvm::SmallVector<MemoryAccess, 2> accesses_of(llvm::Instruction& instruction);
/// The accesses that are on a line of the user's, or inlined into one.
std::vector<MemoryAccess> users_accesses(llvm::Function& function);

/// Calls the member of abi::Checks at byte `offset`.
llvm::CallInst* call_check(llvm::IRBuilder<>& build, std::size_t offset,
                           llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);

/// abi::CheckedCode::lines, as it grows.
class LineTable {
 public:
  /// The number of the user's line that `instruction` comes from.
  unsigned number_of(const llvm::Instruction& instruction);
  llvm::Constant* finish(llvm::Module& module) const;

 private:
  using Line = std::pair<llvm::StringRef, unsigned>;
  std::vector<Line> lines_{{"", 0}};  // The first stands for any that is not known.
  std::map<Line, unsigned> numbers_;
};

/// An abi::NamedArray for a variable of that type.
llvm::Constant* named_array(llvm::Module& module, llvm::StringRef name, llvm::Type* type);

// In bounds.cpp. check_subscripts() runs before SROA splits structs and arrays into values, and
// check_addresses() after.
void check_subscripts(llvm::Function& function, LineTable& lines);
void check_addresses(llvm::Function& function, LineTable& lines);

// In races.cpp. watch_copies() runs before SROA, and returns the source locations of the copies
// that it saw. watch_accesses() runs after.
using CopyLocations = llvm::SmallPtrSet<const llvm::DILocation*, 8>;
CopyLocations watch_copies(llvm::Function& function, LineTable& lines);
void watch_accesses(llvm::Function& function, const CopyLocations& copies, LineTable& lines);

// In barriers.cpp.
void watch_barriers(llvm::Module& module, LineTable& lines);

// In names.cpp. Each returns the name in the source, or an empty string if that is unknown.
std::string name_of_variable(llvm::Value& address);
/// For an array within a larger object: a member of `this`, or a variable that a loop has copied.
std::string name_of_part(llvm::Value& array, const llvm::DataLayout& layout);

}  // namespace jitrun::cpu
