// Function::is_compiled takes the path that compile() takes, and turns back where that would
// compile, or wait for a thread that does.
#pragma once

namespace jitrun {

class Probe {
 public:
  /// Whether `work` can be done without either.
  template <class Work>
  static bool passes(Work work) {
    const Probe probe;
    try {
      work();
      return true;
    } catch (const TurnedBack&) {
      return false;
    }
  }

  static bool is_active() { return depth > 0; }
  static void end_if_active() {
    if (is_active()) throw TurnedBack();  // NOLINT(bugprone-std-exception-baseclass)
  }

  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

 private:
  struct TurnedBack {};  // No handler of errors is to catch it.

  Probe() { ++depth; }
  ~Probe() { --depth; }

  static inline constinit thread_local int depth = 0;
};

}  // namespace jitrun
