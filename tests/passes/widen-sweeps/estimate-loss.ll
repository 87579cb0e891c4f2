; A gang gains nothing on a body that is mostly calls.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - \
; RUN:   | FileCheck %s --implicit-check-not=sweep.lanes

; CHECK: loop 0: 1 lanes most of its work is calls or atomics
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  call void @unknown(i64 %i)
  ret void
}

declare void @unknown(i64)
