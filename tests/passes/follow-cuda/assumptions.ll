; Promises that hold only on a GPU are dropped.
; RUN: cat %s %kernel | jitrun-opt follow-cuda - | FileCheck %s

; A host array need not be aligned for a float4.
; CHECK: define <4 x float> @read_float4(ptr %p)
; CHECK-NEXT: load <4 x float>, ptr %p, align 8
define <4 x float> @read_float4(ptr align 16 %p) {
  %v = load <4 x float>, ptr %p, align 16
  ret <4 x float> %v
}

; Other threads may write through a __restrict__ pointer during a barrier.
; CHECK: define void @waits(ptr %p)
define void @waits(ptr noalias %p) {
  call i32 @__jitrun_barrier(i32 0)
  ret void
}

; CHECK: define void @never_waits(ptr noalias %p)
define void @never_waits(ptr noalias %p) {
  ret void
}
