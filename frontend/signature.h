// An entry's parameters and result, as Clang sees them.
//
// Clang is asked through a probe: a generated function that calls the entry. That leaves name
// look-up, deduction and overload resolution to the language.
#pragma once

#include "runtime/contract/compiler.h"

namespace clang {
class ASTContext;
class FunctionDecl;
class QualType;
class Sema;
}  // namespace clang

namespace jitrun::frontend {

/// "const float*", as most users write it.
std::string shown_type(const clang::ASTContext& context, clang::QualType type);

/// A call with arguments of any types.
std::string open_probe(const std::string& entry);
/// The overloads that such a call might mean.
std::vector<Signature> read_overloads(clang::Sema& sema, const Request& request);
/// Those of the function's name in its own scope. None if an entry could not have some of them.
std::vector<Signature> read_overloads(clang::Sema& sema, const clang::FunctionDecl& function);

/// A call with arguments of these types. Throws ArgumentError for a struct of no known name.
std::string bound_probe(const std::string& entry, const Signature& arguments);
/// The function that such a call means.
const clang::FunctionDecl& read_callee(clang::Sema& sema, const Request& request);
EntryPoint read_entry_point(const clang::FunctionDecl& function, const std::string& entry,
                            std::size_t argument_count);

/// A kernel's parameters, even if it is a template or has errors. Types that the host cannot pass
/// are no error: as on a GPU, an address is a uint64, and whatever else is no number is a struct.
Signature read_kernel_parameters(clang::Sema& sema, const clang::FunctionDecl& kernel);
ElementType kernel_element_type(clang::Sema& sema, clang::QualType type);
std::vector<TemplateParameter> read_template_parameters(const clang::FunctionDecl& kernel,
                                                        const Signature& parameters);

/// The exported function that unpacks abi::Slots and calls the entry. The arrays that `alone`
/// marks are promised to share memory with nothing.
std::string entry_thunk(const EntryPoint& entry, const std::vector<bool>& alone,
                        bool states_unit_stride);
/// What follows that to define abi::pointer_symbol. Unless `is_direct`, it goes through the
/// runtime.
std::string pointer_thunk(const EntryPoint& entry, bool is_direct);

}  // namespace jitrun::frontend
