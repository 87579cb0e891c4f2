; An inactive lane may hold a divisor of 0, so it divides by 1 instead.
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[X:%.*]] = load <8 x i64>
; CHECK: [[SAFE:%.*]] = select <8 x i1> %{{.*}}, <8 x i64> [[X]], <8 x i64> splat (i64 1)
; CHECK: sdiv <8 x i64> splat (i64 100), [[SAFE]]
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i64, ptr %a, i64 %i
  %x = load i64, ptr %p
  %large = icmp sgt i64 %x, 5
  br i1 %large, label %then, label %done
then:
  %q = sdiv i64 100, %x
  store i64 %q, ptr %p
  br label %done
done:
  ret void
}
