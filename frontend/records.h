// Parameters that are structs, pairs or tuples with ndarrays in them.
#pragma once

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

/// A part that the host passes as one argument.
struct RecordMember {
  std::string path;  ///< ".values", "[1].valid".
  clang::QualType type;
  /// What stands before it and after it in an expression that makes the whole from its parts.
  std::string before{}, after{};
};

/// Empty for any other type. It may depend on template parameters. Sets `fault` if the whole cannot
/// be made from its parts.
std::vector<RecordMember> members_of_record(const clang::ASTContext& context, clang::QualType type,
                                            std::string& fault);

}  // namespace jitrun::frontend
