; MemCpyOpt would drop the memmove, though it reads 32 bytes beyond what the memset filled.
; RUN: jitrun-opt simplify %s | FileCheck %s

; CHECK: call void @llvm.memmove
define void @f(ptr %a) {
  call void @llvm.memset(ptr %a, i8 0, i64 160, i1 false)
  %from = getelementptr inbounds i8, ptr %a, i64 32
  call void @llvm.memmove(ptr %a, ptr %from, i64 160, i1 false)
  ret void
}
