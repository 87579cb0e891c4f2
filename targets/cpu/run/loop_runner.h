// Runs one parallel loop on the CPU, in pieces.
#pragma once

#include "targets/host/call_scope.h"

namespace jitrun::cpu {

struct CpuCall : host::CallState {
  int threads;
};

// abi::Services::threads, check_stop and run_on_cpu, for the CpuCall in scope.
int threads_at_hand();
void check_stop();
void run_loop(const abi::CpuLoop* loop);

}  // namespace jitrun::cpu
