// A reduction's pieces depend on the loop alone, and merge in order. So its result has the same
// bits however many threads there are, and whichever runs which piece.
#include "targets/cpu/run/loop_runner.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory_resource>

#include "runtime/support/stopwatch.h"
#include "targets/host/arch/arch.h"
#include "targets/host/thread_pool.h"

namespace jitrun::cpu {
namespace {

// Work that ends sooner than this is done before other threads could help.
constexpr double shareable_nanoseconds = 8'000;
// Stop requests and other threads' failures are noticed between slices of a piece.
constexpr long slice_iterations = 1 << 20;
constexpr std::size_t cache_line = 64;

class LoopRun {
 public:
  LoopRun(const abi::CpuLoop& loop, const CpuCall& call)
      : loop_(loop),
        call_(call),
        pieces_(piece_count()),
        base_(loop.count / pieces_),
        longer_(loop.count % pieces_) {
    if (loop.partial_size == 0) return;
    const std::size_t alignment = std::max<std::size_t>(loop.partial_alignment, cache_line);
    partial_stride_ = (loop.partial_size + alignment - 1) / alignment * alignment;
    partials_ = static_cast<std::byte*>(memory_.allocate(partial_stride_ * pieces_, alignment));
  }

  void run() {
    if (call_.threads == 1 || pieces_ == 1) {
      run_pieces(0, pieces_);
    } else {
      run_adaptively();
    }
    if (partials_ == nullptr) return;
    for (long piece = 0; piece < pieces_; ++piece) loop_.merge(partial(piece));
  }

 private:
  // The pieces that one thread takes first, so that it meets the same memory on every run. Then it
  // helps with the others'.
  struct alignas(cache_line) Share {
    std::atomic<long> next;
    long end;
  };

  long piece_count() const {
    const long most = loop_.partial_size != 0 ? std::clamp(loop_.count / 16, 64L, 1024L)
                                              : std::max(256L, 32L * call_.threads);
    return std::clamp(loop_.count / loop_.grain, 1L, most);
  }
  long start_of(long piece) const { return (piece * base_) + std::min(piece, longer_); }
  void* partial(long piece) const { return partials_ + (piece * partial_stride_); }

  void run_range(long first, long last, void* state, int thread) const {
    while (first < last && !failed_.load(std::memory_order_relaxed)) {
      call_.check_stop();
      const long end = first + std::min(last - first, slice_iterations);
      loop_.run(loop_.job, first, end, state, thread);
      first = end;
    }
  }

  void run_pieces(long first, long last, int thread = 0) const {
    if (partials_ == nullptr && !call_.stop.stop_possible()) {
      return run_range(start_of(first), start_of(last), loop_.seed, thread);
    }
    for (long piece = first; piece < last; ++piece) {
      void* state = partials_ != nullptr
                        ? std::memcpy(partial(piece), loop_.seed, loop_.partial_size)
                        : loop_.seed;
      run_range(start_of(piece), start_of(piece + 1), state, thread);
    }
  }

  // A loop that was quick last time starts alone, and calls for help if this time it is not.
  void run_adaptively() {
    const std::atomic_ref pace(loop_.history->nanoseconds_per_iteration);
    const double expected = pace.load(std::memory_order_relaxed) * static_cast<double>(loop_.count);
    long done = 0;
    double spent = 0;
    if (expected > 0 && expected < shareable_nanoseconds) {
      const Stopwatch stopwatch;
      for (const long stage : {pieces_ / 16, pieces_}) {
        if (spent > shareable_nanoseconds) break;
        run_pieces(done, stage);
        done = stage;
        spent = stopwatch.nanoseconds();
      }
    }
    if (done < pieces_) spent += share(done);
    pace.store(static_cast<float>(spent / static_cast<double>(loop_.count)),
               std::memory_order_relaxed);
  }

  // Runs the pieces from `first` on. Returns about the time that one thread would have taken.
  double share(long first) {
    const int threads = static_cast<int>(std::min<long>(call_.threads, pieces_ - first));
    std::pmr::vector<Share> shares(threads, &memory_);
    for (int k = 0; k < threads; ++k) {
      shares[k].next.store(first + ((pieces_ - first) * k / threads), std::memory_order_relaxed);
      shares[k].end = first + ((pieces_ - first) * (k + 1) / threads);
    }
    const unsigned floating_mode = host::floating_point_mode();
    double estimate = 1e9;
    const auto task = [&](int thread) {
      if (thread != 0) host::set_floating_point_mode(floating_mode);
      const Stopwatch stopwatch;
      const long taken = take_pieces(shares, thread);
      if (thread == 0 && taken != 0) {
        estimate = stopwatch.nanoseconds() * static_cast<double>(pieces_ - first) /
                   static_cast<double>(taken);
      }
    };
    host::run_on_threads(threads, std::cref(task));
    if (failure_) std::rethrow_exception(failure_);
    return estimate;
  }

  long take_pieces(std::span<Share> shares, int thread) noexcept {
    CpuCall alone{call_};
    alone.threads = 1;  // A loop within this one runs within its iteration.
    const host::CallScope scope(alone);
    long taken = 0;
    try {
      for (std::size_t k = 0; k < shares.size(); ++k) {
        Share& share = shares[(thread + k) % shares.size()];
        while (share.next.load(std::memory_order_relaxed) < share.end) {
          const long piece = share.next.fetch_add(1, std::memory_order_relaxed);
          if (piece >= share.end) break;
          run_pieces(piece, piece + 1, thread);
          ++taken;
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    return taken;
  }

  const abi::CpuLoop& loop_;
  const CpuCall& call_;
  const long pieces_;
  const long base_;              // Iterations in a piece,
  const long longer_;            // but for this many, which have one more.
  std::byte scratch_[80 << 10];  // Enough that ordinary loops allocate nothing.
  std::pmr::monotonic_buffer_resource memory_{scratch_, sizeof scratch_,
                                              std::pmr::new_delete_resource()};
  std::byte* partials_ = nullptr;
  std::size_t partial_stride_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

int threads_at_hand() { return static_cast<const CpuCall&>(host::CallScope::current()).threads; }

void check_stop() { host::CallScope::current().check_stop(); }

void run_loop(const abi::CpuLoop* loop) {
  LoopRun(*loop, static_cast<const CpuCall&>(host::CallScope::current())).run();
}

}  // namespace jitrun::cpu
