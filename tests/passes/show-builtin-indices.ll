; A kernel gets threadIdx and the like as variables, for a debugger. Other functions do not.
; RUN: cat %s %kernel %debug-info | jitrun-opt show-builtin-indices - --debug | FileCheck %s

; CHECK-LABEL: define void @jitrun_thread(
; CHECK: [[TRIPLE:%.*]] = alloca [3 x i32]
; CHECK: [[X:%.*]] = call i32 @__jitrun_index(i32 0)
; CHECK: store volatile i32 [[X]]
; CHECK: #dbg_declare(ptr [[TRIPLE]], [[VARIABLE:![0-9]+]],
define void @jitrun_thread(ptr %arguments) !dbg !3 {
  call void @__jitrun_begin_thread(), !dbg !DILocation(line: 7, scope: !3)
  ret void
}

; CHECK-LABEL: define void @plain(
; CHECK-NEXT: ret void
define void @plain() {
  ret void
}

; CHECK: [[VARIABLE]] = !DILocalVariable(name: "threadIdx"
; CHECK: !DILocalVariable(name: "blockIdx"
; CHECK: !DILocalVariable(name: "blockDim"
; CHECK: !DILocalVariable(name: "gridDim"
