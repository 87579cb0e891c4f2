; A branch that all lanes agree on stays a branch, and needs no mask.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not=masked

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: br i1 %c
; CHECK: store <8 x i32> splat (i32 1)
define void @sweep(i64 %lanes, ptr %a, i1 %c) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
