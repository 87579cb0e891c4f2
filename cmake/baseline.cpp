// The functions that a newer system's libraries would supply at too new a symbol version. LLVM's
// archives call both. These definitions are hidden, so a host program keeps the system's.
#include <pthread.h>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <random>

namespace jitrun::baseline {

// NOLINTBEGIN(misc-use-internal-linkage): other objects call these by their asm names.

/// arc4random, which is new in glibc 2.36.
[[gnu::visibility("hidden")]] std::uint32_t random_word() asm("arc4random");

/// std::condition_variable::wait, which got a new version in GCC 12 when it ceased to be noexcept.
[[gnu::visibility("hidden")]] void
wait(std::condition_variable& self, std::unique_lock<std::mutex>& lock) asm(
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");

// NOLINTEND(misc-use-internal-linkage)

std::uint32_t random_word() { return std::random_device()(); }

void wait(std::condition_variable& self, std::unique_lock<std::mutex>& lock) {
  ::pthread_cond_wait(self.native_handle(), lock.mutex()->native_handle());
}

}  // namespace jitrun::baseline
