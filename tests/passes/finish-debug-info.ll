; With lineinfo or debug, generated functions are named after the entry, which jitrun-opt calls
; "entry". With neither, the debug information goes.
; RUN: cat %s %debug-info | jitrun-opt finish-debug-info - --lineinfo | FileCheck %s
; RUN: cat %s %debug-info | jitrun-opt finish-debug-info - --debug | FileCheck %s
; RUN: cat %s %debug-info | jitrun-opt finish-debug-info - \
; RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not='!dbg'

; CHECK: define void @entry.loop() {{.*}} !dbg
; OFF: define void @sweep()
define void @sweep() noinline !dbg !4 {
  ret void
}

; The loader still finds the exported name, which is now a stub.
; CHECK: define void @entry.entry(ptr %arguments, ptr %result) {{.*}} !dbg
; CHECK: define void @jitrun_entry(ptr %0, ptr %1)
; CHECK-NEXT: call void @entry.entry(ptr %0, ptr %1)
; OFF: define void @jitrun_entry(ptr %arguments, ptr %result)
define void @jitrun_entry(ptr %arguments, ptr %result) !dbg !3 {
  ret void
}
