; More static shared memory than a GPU allows is an error, though the CPU has room.
; RUN: cat %s %kernel | not jitrun-opt place-shared-memory,add-entries - 2>&1 | FileCheck %s
; RUN: cat %s %kernel | sed s/49153/49152/ | jitrun-opt place-shared-memory,add-entries -

; CHECK: 'jitrun_thread' has 49153 bytes of __shared__ variables, but CUDA's limit is 49152
@tile = internal thread_local global [49153 x i8] undef

define dso_local void @jitrun_thread(ptr %arguments) {
  call void @__jitrun_begin_thread()
  store i8 0, ptr @tile
  ret void
}
