; !0 is a compile unit, !1 a file of the user's, and !2 one of the prelude's.
; !3 and !4 are functions in those two files, to attach to one definition each.
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "user.cpp", directory: "")
!2 = !DIFile(filename: "/jitrun/jitrun/cpu.h", directory: "")
!3 = distinct !DISubprogram(name: "user", scope: !1, file: !1, line: 1, type: !6, unit: !0)
!4 = distinct !DISubprogram(name: "prelude", scope: !2, file: !2, line: 1, type: !6, unit: !0)
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !DISubroutineType(types: !{})
