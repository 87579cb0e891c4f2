// The prelude of the cpu and parallel targets: parallel_for over the runtime's threads.
#pragma once

#define __JITRUN_CPU__ 1

#include <jitrun/entry.h>
#include <jitrun/loop.h>

namespace jitrun::detail {

// Each iteration adds into a fresh number, which then joins the running one. Only that last
// operation is marked as free to reorder: enough to vectorise, with the user's arithmetic intact.
template <class B>
JITRUN_INLINE void set_aside(B& binding, B& running) {
  if constexpr (B::reduces) {
    binding.zip_rounding(running.value(), [](auto op, auto& total, auto& own) JITRUN_INLINE {
      total = own;
      own = op.start(own);
    });
  }
}

template <class B>
JITRUN_INLINE void rejoin(B& binding, B& running) {
  if constexpr (B::reduces) {
    binding.zip_rounding(running.value(), [](auto op, auto& total, auto& own)
                                              JITRUN_INLINE { own = op.apply(total, own); });
  }
}

template <class B>
JITRUN_INLINE void save(B& binding, B& kept) {
  if constexpr (B::reduces) kept = binding;
}

template <class B>
JITRUN_INLINE void merge_out(B& binding) {
  if constexpr (B::reduces) {
    binding.zip(*binding.outer, [](auto op, auto& outer, auto& own)
                                    JITRUN_INLINE { outer = op.apply(outer, own); });
  }
}

template <class Space, class Body, class... B>
struct CpuJob {
  Space space;
  Body body;

  // Not always_inline: the inliner must meet the body first for __restrict to cover it.
  static void sweep(CpuJob* __restrict job, int64_t first, int64_t last, B&... kept, B... binding,
                    B... running, typename B::Element* __restrict... data) {
    job->space.each(first, last, [&](auto... index) JITRUN_INLINE {
      (set_aside(binding, running), ...);
      [[clang::always_inline]] job->body(index..., binding.bind(data)...);
      (rejoin(binding, running), ...);
    });
    (save(binding, kept), ...);
  }

  [[gnu::noinline]] static void run(void* job, long first, long last, void* partial) {
    static_cast<Pack<B...>*>(partial)->unpack([&](B&... binding) JITRUN_INLINE {
      sweep(static_cast<CpuJob*>(job), first, last, binding..., binding..., binding...,
            binding.data()...);
    });
  }

  static void merge(void* partial) {
    static_cast<Pack<B...>*>(partial)->unpack([](B&... binding)
                                                  JITRUN_INLINE { (merge_out(binding), ...); });
  }
};

/// `Cost` is about the operations in one iteration, or 0 if there is no telling.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
JITRUN_INLINE void parallel_for(const Space& space, bool in_order, Body body, const B&... binding) {
  using Job = CpuJob<Space, Body, B...>;
  constexpr bool reduces = (B::reduces || ...);
  constexpr long work_per_piece = 1 << 16;  // A few microseconds: what waking a thread costs.
  constexpr long grain = Cost == 0 ? 1 : work_per_piece / Cost + 1;

  Job job{space, body};
  Pack<B...> seed = pack(binding...);
  if (space.count <= grain) {
    Job::run(&job, 0, space.count, &seed);
    Job::merge(&seed);
    return;
  }
  static abi::LoopHistory history;
  const abi::CpuLoop loop{.job = &job,
                          .count = space.count,
                          .grain = in_order ? space.count : grain,
                          .seed = &seed,
                          .partial_size = reduces ? sizeof seed : 0,
                          .partial_alignment = alignof(Pack<B...>),
                          .run = Job::run,
                          .merge = reduces ? Job::merge : nullptr,
                          .history = &history};
  jitrun_services->run_on_cpu(&loop);
}

}  // namespace jitrun::detail
