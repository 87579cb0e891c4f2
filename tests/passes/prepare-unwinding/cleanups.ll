; Landing pads that run destructors stay, and those that would end the process go.
; RUN: jitrun-opt prepare-unwinding %s | FileCheck %s --implicit-check-not=nounwind

; CHECK: define void @f() personality ptr @__gcc_personality_v0
; CHECK: invoke void @work()
; CHECK: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: call void @destructor()
; CHECK-NOT: call void @terminate
define void @f() nounwind personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %error = landingpad { ptr, i32 } cleanup
  invoke void @destructor() to label %rethrow unwind label %fatal
rethrow:
  resume { ptr, i32 } %error
fatal:
  %second = landingpad { ptr, i32 } catch ptr null
  call void @terminate()
  unreachable
}

; CHECK: define void @destructor() [[MARK:#[0-9]+]]
; CHECK: attributes [[MARK]] = { "jitrun-cleanup" }
define void @destructor() nounwind {
  ret void
}

declare void @work()
declare void @terminate()
declare i32 @__gxx_personality_v0(...)
