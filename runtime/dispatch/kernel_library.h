// The compiled `__global__` kernels of one source, and the variables that they share.
//
// Kernels that are not templates are compiled together, into one unit. Each template
// instantiation or specialised value needs a unit of its own, which has its own copy of every
// variable. To the user there is one of each, so the values move to whichever unit is used next.
#pragma once

#include "runtime/dispatch/function_impl.h"
#include "runtime/dispatch/turns.h"

namespace jitrun {

class KernelLibrary {
 public:
  struct Unit {
    Artifact artifact;
    std::unique_ptr<Launchable> code;  ///< Null while it has only been compiled.
  };
  using UnitRef = std::shared_ptr<Unit>;

  /// `kernels` are the source's entries that are `__global__`.
  explicit KernelLibrary(std::vector<Registration> kernels) : kernels_(std::move(kernels)) {}

  /// Compiles a unit that holds `kernel` as `name`, or finds one.
  std::pair<UnitRef, Cache> compile(const Registration& kernel, const std::string& name,
                                    const std::vector<FixedValue>& constants);
  void load(Unit& unit, const Registration& kernel);
  /// Throws CompileError if the source has an error that no template argument would mend.
  static void check(const Registration& kernel);
  static std::string inspect(const Registration& kernel, const std::string& name,
                             const std::vector<FixedValue>& constants, Listing listing);

  /// Makes `unit` the holder of the variables, in order on `stream`, for as long as the lock.
  std::unique_lock<std::mutex> bring_variables_to(const UnitRef& unit, const Stream& stream);
  /// The one that the variables are on.
  Target target() const { return kernels_.empty() ? Target::cpu : kernels_[0].settings.target; }
  std::vector<DeviceVariable> variables();
  /// Calls `use` with the variable's present place. Throws ArgumentError for an unknown name.
  void with_variable(std::string_view name, const std::function<void(const View&)>& use);

 private:
  std::vector<Entry> companions(const Registration& kernel, const std::string& name) const;
  UnitRef any_unit();

  const std::vector<Registration> kernels_;
  Turns turns_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Unit>> units_;
  std::vector<UnitRef> lasting_;  // Those that hold no specialised value.
  std::mutex variables_;
  UnitRef holder_;
};

}  // namespace jitrun
