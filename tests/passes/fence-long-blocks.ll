; A block of over 1,000 instructions gets a fence after each 200. A shorter one gets none.
; RUN: seq 1100 | sed 's/.*/store i32 &, ptr @cell/; $a ret void }' > %t && cat %s %t \
; RUN:   | jitrun-opt fence-long-blocks - | FileCheck %s --implicit-check-not=asm
; RUN: seq 900 | sed 's/.*/store i32 &, ptr @cell/; $a ret void }' > %t && cat %s %t \
; RUN:   | jitrun-opt fence-long-blocks - | FileCheck %s --check-prefix=SHORT

; CHECK: store i32 199,
; CHECK-NEXT: call void asm sideeffect "", ""()
; CHECK-COUNT-4: call void asm sideeffect "", ""()
; CHECK-NEXT: store i32 1000,
; SHORT-NOT: asm

@cell = global i32 0

define void @f() {
