// C++ types as the host describes them: a DType, and for a struct, the numbers in it.
#pragma once

#include <jitrun/result.hpp>

#include "frontend/clang/ast.h"
#include "runtime/contract/artifact.h"

namespace jitrun::frontend {

/// Nothing for a type that the host cannot pass.
std::optional<DType> dtype_of(const clang::ASTContext& context, clang::QualType type);

/// Whether a `char` or an enum, whose sign the source does not spell, is listed with both.
enum class Signs : std::uint8_t { exact, either };

/// Empty unless the type is a struct. It stops at about 4,096, and has no pointers or bit-fields.
std::vector<Field> fields_of(const clang::ASTContext& context, clang::QualType type, Signs signs);

/// Sets the entry's `returned`, `result` and `result_fields`, for a type that holds_owning_array().
/// Returns what else it holds, if that cannot be returned.
std::optional<std::string> describe_returned(const clang::ASTContext& context, clang::QualType type,
                                             EntryPoint& entry);

}  // namespace jitrun::frontend
