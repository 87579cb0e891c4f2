// What the compiler learns from source and makes of it: the things that the cache stores.
#pragma once

#include <jitrun/module.hpp>

#include <string>
#include <vector>

#include "runtime/contract/diagnostic.h"

namespace jitrun {

/// A parameter, with what it takes to specialise a template.
struct ParameterInfo : Parameter {
  /// Parameters whose element type is the same template parameter share a number; else -1.
  int variable = -1;
  /// The element type as any scope can spell it, if it is fixed.
  std::string spelling;
  std::vector<Field> fields;  ///< If that type is a struct.
  /// For a member of a struct of arrays: the text around it where the struct is made from its
  /// members.
  std::string before{}, after{};
};

using Signature = std::vector<ParameterInfo>;

/// What holds for a jit function whatever its argument types.
struct Manifest {
  std::vector<Signature> overloads;
};

/// A result with arrays in it, as the compiled code leaves it. Its numbers go to make up the value.
struct Returned {
  struct ArrayMember {
    std::size_t offset;
    ElementType element;
    int rank;
  };
  struct Number {
    std::size_t from, to, size;
  };

  std::size_t size = 0;  ///< It is 0 for any other result.
  std::vector<ArrayMember> arrays;
  std::vector<Number> numbers;
};

/// A function that the host can call or launch. Its signature leaves nothing open.
struct EntryPoint {
  std::string name;
  std::string symbol;  ///< In the cubin, for a `__global__` kernel.
  Signature signature;
  ElementType result;  ///< Of size 0 for void.
  std::vector<Field> result_fields;
  Returned returned{};
  bool can_fault = false;    ///< Its GPU code may record an abi::gpu::Fault.
  bool cooperative = false;  ///< It may synchronise a whole grid.
  bool is_serial = false;    ///< It is a jit function in which no loop is parallel.
  int lanes = 1;             ///< How many threads of a `__global__` kernel the CPU runs in step.
};

struct DeviceVariable : Variable {
  std::string symbol;
};

/// A function that the source declares, and that the host is to define.
struct HostFunction {
  std::string name, symbol;
  Diagnostic place;
  std::string type{};  ///< Mangled.
  /// Of the struct that the result, and each parameter, is or points to. It is 0 for any other
  /// type.
  std::vector<std::size_t> sizes{};
  bool is_in_system = false;  ///< The C library's serves, unless the host gives one.
  void* address = nullptr;    ///< This is not stored.

  /// Where the compiled code looks for the address.
  std::string variable() const { return "jitrun_host_" + symbol; }
};

/// Machine code for one specialisation of a jit function, or for some `__global__` kernels.
struct Artifact {
  std::vector<EntryPoint> entries;
  std::vector<Diagnostic> warnings;
  std::string shared_object;
  std::string cubin;
  std::string ptx{};                      ///< Only where some GPU may be unable to run the cubin.
  std::vector<std::string> loop_kernels;  ///< Symbols in the cubin, by abi::gpu::Loop::kernel.
  std::vector<DeviceVariable> variables;
  std::vector<HostFunction> host_functions{};
};

std::string serialize(const Manifest& manifest);
std::string serialize(const Artifact& artifact);
/// What serialize() would write if the source's main file had been called `to`.
std::string with_file_renamed(std::string bytes, const std::string& from, const std::string& to);
/// Returns nothing if `bytes` is not what serialize() writes. T is Manifest, Artifact or
/// ModuleInfo.
template <class T>
std::optional<T> deserialize(std::string_view bytes);

}  // namespace jitrun
