#include "targets/cuda/compile/host_half.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include "runtime/support/text.h"
#include "targets/llvm/debug_info.h"
#include "targets/llvm/errata.h"
#include "targets/llvm/index_checks.h"
#include "targets/llvm/lowering.h"
#include "targets/llvm/running_sums.h"
#include "targets/llvm/services.h"
#include "targets/llvm/unwinding.h"

namespace jitrun::cuda {
namespace {

using namespace llvm;

constexpr std::string_view kernel_prefix = "_ZN6jitrun6detail7kernels";

// The template arguments of a kernel, <Id, Variant, JobSize, Body, Job, ...>, that both compilers
// agree on.
struct KernelName {
  explicit KernelName(std::string_view symbol) {
    // NVRTC wraps what has internal linkage in a namespace of its own making.
    const Regex wrapper("_INTERNAL_[A-Za-z0-9_]*::");
    std::string text = demangle(symbol);
    while (wrapper.match(text)) text = wrapper.sub("", text);
    text = Regex(", jitrun::detail::(Gpu|Tile|Block)Job<.*").sub("", text);
    SmallVector<StringRef, 4> parts;
    StringRef(text).split('<').second.split(parts, ", ", 3);
    role = {std::stoi(parts[0].str()), std::stoi(parts[1].str())};
    job_size = parts[2];
    body = parts[3];
  }

  KernelRole role{};
  std::string job_size, body;
};

void redirect(Instruction& access, Use& pointer, Value* size, abi::Use use) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer.get(), objects, nullptr, 0);
  const auto is_hosts = [&](const Value* object) {
    const auto* parameter = dyn_cast<Argument>(object);
    const auto* loaded = dyn_cast<LoadInst>(object);
    return isa<AllocaInst, Constant>(object) ||
           (parameter != nullptr && parameter->getParent()->getName() == abi::entry_symbol) ||
           (loaded != nullptr && loaded->getPointerOperand() ==
                                     access.getModule()->getNamedGlobal(abi::services_symbol));
  };
  if (all_of(objects, is_hosts)) return;
  IRBuilder<> build(&access);
  pointer = codegen::call_service(build, offsetof(abi::Services, locate), build.getPtrTy(),
                                  {pointer.get(), build.CreateZExtOrTrunc(size, build.getInt64Ty()),
                                   build.getInt32(static_cast<int>(use))});
}

void redirect(Instruction& access, Use& pointer, Type* type, abi::Use use) {
  const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  redirect(access, pointer, ConstantInt::get(Type::getInt64Ty(access.getContext()), bytes), use);
}

// The C library's functions that kernels may give an address.
void redirect_library_call(CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const std::string_view name =
      callee != nullptr && callee->isDeclaration() ? callee->getName() : "";
  for (Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    if (is_one_of(name, "memcmp bcmp"))
      redirect(call, argument, call.getArgOperand(2), abi::Use::read);
    if (is_one_of(name, "sincos sincosf modf modff"))
      redirect(call, argument, call.getArgOperand(0)->getType(), abi::Use::write);
    if (is_one_of(name, "frexp frexpf remquo remquof"))
      redirect(call, argument, Type::getInt32Ty(call.getContext()), abi::Use::write);
  }
}

void redirect(Instruction& access) {
  if (auto* load = dyn_cast<LoadInst>(&access)) {
    redirect(access, load->getOperandUse(0), load->getType(), abi::Use::read);
  } else if (auto* store = dyn_cast<StoreInst>(&access)) {
    redirect(access, store->getOperandUse(1), store->getValueOperand()->getType(), abi::Use::write);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access)) {
    redirect(access, access.getOperandUse(0), access.getOperand(1)->getType(), abi::Use::update);
  } else if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
    // The source first: fetching it would send the destination across before it is written.
    if (auto* copy = dyn_cast<MemTransferInst>(block))
      redirect(access, copy->getRawSourceUse(), block->getLength(), abi::Use::read);
    redirect(access, block->getRawDestUse(), block->getLength(), abi::Use::write);
  } else if (auto* call = dyn_cast<CallBase>(&access)) {
    for (Use& argument : call->args()) {
      const unsigned k = argument.getOperandNo();
      if (call->isByValArgument(k))
        redirect(access, argument, call->getParamByValType(k), abi::Use::read);
    }
    redirect_library_call(*call);
  }
}

// Turns the address of each stub in `kernels` into a number, from 1. Returns the device's kernels
// in that order.
std::vector<std::string> pair_kernels(llvm::Module& module,
                                      const std::vector<std::string_view>& kernels,
                                      const Request& request) {
  std::multimap<KernelRole, std::pair<KernelName, std::string_view>> by_role;
  for (const std::string_view symbol : kernels) {
    if (!symbol.starts_with(kernel_prefix)) continue;
    const KernelName name(symbol);
    by_role.emplace(name.role, std::pair(name, symbol));
  }
  std::vector<std::string> symbols;
  for (llvm::Function& stub : make_early_inc_range(module)) {
    if (!stub.getName().starts_with(kernel_prefix)) continue;
    const KernelName wanted(stub.getName());
    const auto [first, last] = by_role.equal_range(wanted.role);
    const bool is_only = std::distance(first, last) == 1;
    const auto match = std::find_if(first, last, [&](const auto& item) {
      return is_only || item.second.first.body == wanted.body;
    });
    if (match == last || match->second.first.job_size != wanted.job_size) {
      reject(request,
             "the host and the GPU disagree on the types that a parallel loop uses. Keep to "
             "types that are laid out alike on both: no long double, and no packed structs");
    }
    llvm::Type* word = llvm::Type::getInt64Ty(module.getContext());
    stub.replaceAllUsesWith(
        ConstantExpr::getIntToPtr(ConstantInt::get(word, symbols.size() + 1), stub.getType()));
    stub.eraseFromParent();
    symbols.emplace_back(match->second.second);
  }
  return symbols;
}

// Makes each access that may touch an array go through abi::Services::locate.
void redirect_array_accesses(llvm::Module& module) {
  SmallVector<Instruction*> accesses;
  for (llvm::Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (instruction.mayReadOrWriteMemory()) accesses.push_back(&instruction);
    }
  }
  for (Instruction* access : accesses) redirect(*access);
}

}  // namespace

std::optional<KernelRole> role_of(std::string_view kernel) {
  if (!kernel.starts_with(kernel_prefix)) return std::nullopt;
  return KernelName(kernel).role;
}

HostHalf::HostHalf(const Request& request, const frontend::Dialect& dialect,
                   const frontend::Program& program, const std::vector<std::string_view>& kernels)
    // Vector loads and stores would hide from the redirection.
    : code(request, dialect, program, /*vectorize=*/false) {
  using namespace codegen;
  using llvm::Module;
  const Settings& settings = request.settings;
  code.run(Pipeline{
      {"prepare-unwinding", prepare_unwinding},
      {"check-indices", [&](Module& m) { lower_index_checks(m, settings); }},
      {"pair-kernels", [&](Module& m) { loop_kernels = pair_kernels(m, kernels, request); }},
      {"erase-watch-calls", erase_watch_calls},
      {"define-division", [&](Module& m) { define_division(m, settings.check_division); }},
      {"finish-unwinding", finish_unwinding},
      {"define-bools", define_bools},
      {"finish-debug-info", [&](Module& m) { finish_debug_info(m, settings, program.entry.name); }},
      {"relax-floating-point", [&](Module& m) { relax_floating_point(m, settings); }},
      {"forget-access-types", forget_types_of_accesses, program.arguments_overlap},
      {"export-entry-points", export_entry_points},
      {"avoid-simplifier-errata", avoid_simplifier_errata},
      {"simplify", [&](Module& m) { code.optimizer().simplify(m); }},
      {"optimize", [&](Module& m) { code.optimizer().finish(m); }},
      {"unfuse-running-sums", unfuse_running_sums},
      {"redirect-array-accesses", redirect_array_accesses},
  });
}

}  // namespace jitrun::cuda
