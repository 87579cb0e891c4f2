// A call or a launch of code that was compiled with boundscheck or racecheck.
#pragma once

#include "runtime/contract/backend.h"
#include "targets/cpu/check_abi.h"
#include "targets/host/call_scope.h"
#include "targets/host/shared_object.h"

namespace jitrun::cpu {

class RaceDetector;
struct GridJob;

/// Memory that has a name in the source.
struct Region {
  abi::Bounds bounds;
  abi::NamedArray array;

  bool holds(std::uintptr_t address) const {
    return bounds.begin <= address && address < bounds.end;
  }
};

/// Gives `code` its abi::Checks. Returns null if it has no use for them.
const abi::CheckedCode* connect_checks(const host::SharedObject& code);

/// Every thread of the call finds this as its CallState's invocation.
class CheckedCall : Invocation {
 public:
  /// Attaches itself to `call`, and to `job` if that is a launch. With `racecheck`, the call must
  /// stay on this thread.
  CheckedCall(host::CallState& call, const abi::CheckedCode& code, bool racecheck, GridJob* job);
  CheckedCall(const CheckedCall&) = delete;
  CheckedCall& operator=(const CheckedCall&) = delete;
  ~CheckedCall();

  /// Null while globals are initialised.
  static const CheckedCall* current();
  /// A number that is unique to this call, and never 0.
  std::uint64_t serial() const { return serial_; }

  /// The argument or variable that holds `address`, or else an argument that ends there.
  std::optional<Region> region_of(std::uintptr_t address) const;
  /// As abi::Checks::bounds_of. Where arguments overlap, a pointer may belong to any of them.
  abi::Bounds reach_of(std::uintptr_t address) const;
  /// "element (3, 7) of 'a'".
  std::optional<std::string> name_element(std::uintptr_t address) const;
  const abi::SourceLine& line(unsigned number) const { return code_.lines[number]; }
  [[noreturn]] void fail(unsigned line, const std::string& message) const;

 private:
  std::uint64_t serial_;
  const abi::CheckedCode& code_;
  const GridJob* job_;
  std::vector<Region> arguments_;
  std::unique_ptr<RaceDetector> detector_;
};

}  // namespace jitrun::cpu
