// Makes Clang emit every clean-up that a failing call needs.
//
// A KernelError or a Cancelled is an exception that passes through compiled code, and Clang
// arranges to run destructors only at calls that it thinks can throw. So no function of the user's
// is `noexcept` or pure to the code generator, nor is any pointer to one. And a check, which is
// added to the IR later, gets a call of
// __jitrun_may_fail before it, whose landing pad it can share.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <memory>
#include <vector>

namespace jitrun::frontend {

/// Passes the unit on to `consumers` once Sema, which must see it unchanged, is done with it.
std::unique_ptr<clang::ASTConsumer> with_unwinding(
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers, bool has_checks);

}  // namespace jitrun::frontend
