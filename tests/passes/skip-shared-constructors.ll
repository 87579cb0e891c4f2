; Clang sees __shared__ as thread_local, and would construct it. CUDA does not.
; RUN: jitrun-opt skip-shared-constructors %s | FileCheck %s

; The guard of a function's variable says "already constructed". An ordinary static's does not.
; CHECK: @_ZGVZ1fvE4tile = internal constant i8 1
; CHECK: @_ZGVZ1fvE5plain = internal global i8 0
@_ZGVZ1fvE4tile = internal thread_local global i8 0
@_ZGVZ1fvE5plain = internal global i8 0

; A namespace's variable loses the call of its initialiser.
; CHECK: define i8 @f()
; CHECK-NEXT: load i8, ptr @_ZGVZ1fvE4tile
define i8 @f() {
  call void @_ZTH5table()
  %guard = call ptr @llvm.threadlocal.address(ptr @_ZGVZ1fvE4tile)
  %constructed = load i8, ptr %guard
  ret i8 %constructed
}

declare extern_weak void @_ZTH5table()
