#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>
#include <algorithm>

#include "targets/host/arch/compile.h"
#include "targets/host/arch/x86_64/simd_request.h"

namespace jitrun::host {

using llvm::StringRef;

const Processor& own_processor() {
  static const Processor& processor = *new Processor([] {
    constexpr const char* triple = "x86_64-unknown-linux-gnu";
    Processor found{triple, llvm::sys::getHostCPUName().str(), {}};
    if (found.name == "generic") found.name = "x86-64";
    // Clang works through the list for every function, so it has only what the name does not say.
    llvm::SmallVector<StringRef> implied;
    llvm::X86::getFeaturesForCPU(found.name, implied);
    const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    for (const auto& feature : features) {
      if (feature.getValue() == llvm::is_contained(implied, feature.getKey())) continue;
      found.features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
    }
    // "-" sorts first, because removing a feature also removes those that depend on it.
    std::ranges::sort(found.features, std::greater());

    const SimdRequest request = read_simd_request();
    if (request.cap == SimdCap::sse4 && features.lookup("avx")) found = {triple, "x86-64-v2", {}};
    if (request.cap == SimdCap::avx2 && features.lookup("avx512f"))
      found = {triple, "x86-64-v3", {}};
    found.always_widens = request.always;
    return found;
  }());
  return processor;
}

void register_back_end() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
}

Isa isa_of(const llvm::Function& function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  const auto has = [&](StringRef feature) {
    return is_contained(llvm::split(features, ','), feature);
  };
  const StringRef processor = function.getFnAttribute("target-cpu").getValueAsString();
  return {.vector_bytes = has("+avx512bw") ? 64U
                          : has("+avx2")   ? 32U
                                           : 16U,
          .gathers_slowly = is_one_of(processor,
                                      "skylake-avx512 cascadelake cooperlake icelake-client "
                                      "icelake-server tigerlake rocketlake")};
}

std::string vector_abi_prefix(unsigned vector_bytes) {
  return vector_bytes == 64 ? "_ZGVe" : vector_bytes == 32 ? "_ZGVd" : "_ZGVb";
}

}  // namespace jitrun::host
