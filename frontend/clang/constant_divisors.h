// Keeps Clang from folding a division by a constant 0 or -1.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <memory>

namespace jitrun::frontend {

/// Clang's code generator would turn 1 / 0 into poison before any pass could give it our meaning.
/// This consumer must see each declaration first.
std::unique_ptr<clang::ASTConsumer> make_divisor_hider(clang::ASTContext& context);

}  // namespace jitrun::frontend
