; A loop runs until its last lane leaves. A lane that has left keeps the value that it left with.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[ACTIVE:%.*]] = phi <8 x i1> [ splat (i1 true), %{{.*}} ], [ [[STAYING:%[0-9]+]],
; CHECK: [[SQUARE:%.*]] = mul <8 x i32>
; CHECK: [[STAYING]] = select <8 x i1> [[ACTIVE]], <8 x i1> %{{.*}}, <8 x i1> zeroinitializer
; CHECK: select <8 x i1> [[ACTIVE]], <8 x i32> [[SQUARE]],
; CHECK: [[BITS:%.*]] = bitcast <8 x i1> [[STAYING]] to i8
; CHECK: icmp eq i8 [[BITS]], 0
define void @sweep(i64 %lanes, ptr %a) #0 {
entry:
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %start = load i32, ptr %p
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  %more = icmp slt i32 %square, 1000
  br i1 %more, label %loop, label %done
done:
  store i32 %square, ptr %p
  ret void
}
