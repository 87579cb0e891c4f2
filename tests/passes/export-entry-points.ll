; Only what the loader looks up stays visible, and it runs the constructors of globals itself.
; RUN: jitrun-opt export-entry-points %s | FileCheck %s --implicit-check-not=llvm.global_ctors

; CHECK: @variable = internal global
; CHECK: @jitrun_services = protected global
; CHECK: @exported = protected global
@variable = global i32 0
@jitrun_services = global ptr null
@exported = protected global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
                     [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr null }]

; CHECK: define protected void @jitrun_entry(
define void @jitrun_entry(ptr %arguments, ptr %result) {
  ret void
}

; CHECK: define internal void @construct() {
$construct = comdat any
define linkonce_odr void @construct() comdat {
  ret void
}

; CHECK: define protected void @jitrun_initialize()
; CHECK-NEXT: call void @construct()
