// Chooses a target for each size of call, and learns from how long the calls take.
//
// Calls of about one size share a class. It starts on the target that is expected to be fastest.
// Each rival that might beat the best time so far then gets a few calls, and the class settles on
// the winner. A close rival is tried again, ever more rarely, in case it was unlucky.
#pragma once

#include <array>
#include <atomic>
#include <list>
#include <mutex>

#include "runtime/choice/load.h"
#include "runtime/options/table.h"

namespace jitrun::choice {

template <class T>
struct ByTarget : std::array<T, std::size(all_targets)> {
  T& operator[](Target target) { return this->data()[static_cast<int>(target)]; }
  const T& operator[](Target target) const { return this->data()[static_cast<int>(target)]; }
};

struct Choice {
  Target target = Target::cpu;
  const char* reason = "";  ///< It is never freed.
  bool is_timed = false;    ///< Then give its time to Chooser::learn.
};

/// Safe to use from any thread.
class Chooser {
 public:
  explicit Chooser(const Model& model) : model_(model) {}

  /// For most calls, this takes no lock.
  Choice choose(const Load& load);
  /// Returns whether that is worth keeping for later processes.
  bool learn(const Load& load, Target target, double nanoseconds);
  /// `why` completes "cuda is out, because". With `is_lasting`, it holds for later processes too.
  /// Returns false, and does nothing, if no other target would be left.
  bool rule_out(Target target, std::string why, bool is_lasting);

  std::string save() const;
  /// Comes before any other use.
  void restore(std::string_view text);

 private:
  struct Timing {
    double pace = 0;  // Nanoseconds for each unit of Load::size. It is 0 until there is a time.
    int owed = 0;     // The calls that it still gets, whatever its pace.
  };
  struct SizeClass {
    Load load;  // Of the latest call that was timed.
    int count_class = 0;
    SizeClass* next = nullptr;  // Of the same size, with another count.
    ByTarget<Timing> timings{};
    long timed_calls = 0;
    bool is_settled = false;

    std::atomic<Target> target = Target::cpu;
    std::atomic<const char*> reason = "";
    std::atomic<int> untimed_calls = 0;  // To come, before the next that is timed.
  };
  struct Exclusion {
    std::string why;
    bool is_lasting = false;
  };

  SizeClass* find(const Load& load) const;
  SizeClass& add(const Load& load);
  const SizeClass* nearest(Target target, const Load& load) const;
  double expected_time(Target target, const SizeClass& size) const;
  void decide(SizeClass& size);
  std::string explain(const SizeClass& size, Target chosen, bool is_trial) const;

  const Model model_;
  mutable std::mutex mutex_;
  std::list<SizeClass> classes_;
  std::array<std::atomic<SizeClass*>, 256> by_size_{};
  ByTarget<Exclusion> exclusions_{};
};

}  // namespace jitrun::choice
