; A loop with two ways in has no order in which a gang could visit its blocks.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not=sweep.lanes

; CHECK: loop 0: 1 lanes a goto or a switch leads into one of its loops
define void @sweep(i64 %lanes, i1 %c) #0 {
  br i1 %c, label %first, label %second
first:
  br label %second
second:
  br label %first
}
