// The functions that the host lends to a runtime's kernels.
#pragma once

#include <map>
#include <mutex>

#include "runtime/contract/artifact.h"

namespace jitrun {

class HostFunctions {
 public:
  struct Definition {
    void* address;
    std::string type;  ///< Mangled.
    std::vector<std::size_t> sizes;
  };

  /// It takes the place of one with the same name and type.
  void add(const std::string& name, Definition definition);

  /// Sets the address of each that the artifact calls. Throws Rejection if one is missing, or has
  /// another type.
  void resolve(Artifact& artifact) const;

 private:
  void resolve(HostFunction& wanted) const;

  mutable std::mutex mutex_;
  std::multimap<std::string, Definition> definitions_;
};

}  // namespace jitrun
