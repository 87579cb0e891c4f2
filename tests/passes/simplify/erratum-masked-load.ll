; InstCombine would merge the select into the masked load, and move the load after the store.
; RUN: jitrun-opt simplify %s | FileCheck %s --implicit-check-not='call void (...) @llvm.fake.use'

; CHECK: call <8 x i32> @llvm.masked.load
; CHECK: store <8 x i32> zeroinitializer
; CHECK-NOT: call <8 x i32> @llvm.masked.load
define <8 x i32> @f(ptr %a, <8 x i1> %mask) {
  %old = call <8 x i32> @llvm.masked.load(ptr align 4 %a, <8 x i1> %mask, <8 x i32> zeroinitializer)
  store <8 x i32> zeroinitializer, ptr %a
  %result = select <8 x i1> %mask, <8 x i32> %old, <8 x i32> splat (i32 1)
  ret <8 x i32> %result
}
