; a[2 * i] is one masked load with AVX-512, and otherwise a load for each lane.
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX512
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; AVX512: @llvm.masked.load.v16i32{{.*}} <i1 true, i1 false, i1 true, i1 false,
; AVX2-COUNT-8: load i32
; CHECK: store <8 x i32>
define void @sweep(i64 %lanes, ptr %a, ptr %b) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %twice = shl i64 %i, 1
  %q = getelementptr i32, ptr %b, i64 %twice
  %x = load i32, ptr %q
  store i32 %x, ptr %p
  ret void
}
