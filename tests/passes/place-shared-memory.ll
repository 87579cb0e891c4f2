; Each __shared__ variable starts a cache line of the block's memory, and `extern` ones come last.
; RUN: jitrun-opt place-shared-memory %s | FileCheck %s --implicit-check-not=thread_local

@first = internal thread_local global [10 x i32] undef
@second = internal thread_local global [10 x i32] undef
@dynamic = external thread_local global [0 x i32]

; CHECK-LABEL: define void @jitrun_thread_all(
; CHECK: [[MEMORY:%.*]] = call ptr @__jitrun_shared()
; CHECK-DAG: [[DYNAMIC:%.*]] = getelementptr inbounds i8, ptr [[MEMORY]], i64 128
; CHECK-DAG: [[FIRST:%.*]] = getelementptr inbounds i8, ptr [[MEMORY]], i64 0
; CHECK-DAG: [[SECOND:%.*]] = getelementptr inbounds i8, ptr [[MEMORY]], i64 64
; CHECK: store i32 0, ptr [[DYNAMIC]]
; CHECK: store i32 1, ptr [[FIRST]]
; CHECK: store i32 2, ptr [[SECOND]]
define void @jitrun_thread_all(ptr %arguments) {
  store i32 0, ptr @dynamic
  store i32 1, ptr @first
  %second = call ptr @llvm.threadlocal.address(ptr @second)
  store i32 2, ptr %second
  ret void
}

; Another kernel makes room only for what it uses.
; CHECK-LABEL: define void @jitrun_thread_one(
; CHECK: [[ONLY:%.*]] = getelementptr inbounds i8, ptr %{{.*}}, i64 0
; CHECK-NEXT: store i32 2, ptr [[ONLY]]
define void @jitrun_thread_one(ptr %arguments) {
  store i32 2, ptr @second
  ret void
}
