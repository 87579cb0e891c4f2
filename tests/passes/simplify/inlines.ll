; Helpers are inlined and locals become values, but loops are not yet vectorised.
; RUN: cat %s %avx2 | jitrun-opt simplify - \
; RUN:   | FileCheck %s --implicit-check-not=alloca --implicit-check-not='x i32>'

; CHECK-LABEL: define void @f(
; CHECK-NOT: @increment
; CHECK: add i32 %{{.*}}, 1
define void @f(ptr %a, i64 %n) #0 {
entry:
  %counter = alloca i64
  store i64 0, ptr %counter
  br label %loop
loop:
  %i = load i64, ptr %counter
  %p = getelementptr i32, ptr %a, i64 %i
  call void @increment(ptr %p)
  %next = add i64 %i, 1
  store i64 %next, ptr %counter
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @increment(ptr %p) #0 {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}
