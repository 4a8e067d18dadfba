; Written by hand in the syntax of LLVM 14: typed pointers, constant expressions and debug intrinsics.
source_filename = "sum.cl"
target triple = "amdgcn-amd-amdhsa"

%struct.pair = type { i32, float }

@table = internal addrspace(4) constant [2 x i32] [i32 3, i32 5], align 4

define protected amdgpu_kernel void @sum(%struct.pair addrspace(1)* nocapture noundef readonly align 4 %0, float addrspace(1)* %1, i32 noundef %2) local_unnamed_addr #0 !dbg !2 {
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !4
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  call void @llvm.dbg.value(metadata i32 %5, metadata !9, metadata !DIExpression()), !dbg !4
  %6 = shl i32 %4, 6, !dbg !4
  %7 = add i32 %6, %2, !dbg !4
  switch i32 %2, label %8 [
    i32 0, label %21
    i32 1, label %21
  ]

8:                                                ; preds = %3, %8
  %9 = phi i32 [ %7, %3 ], [ %19, %8 ]
  %10 = phi float [ 0.000000e+00, %3 ], [ %18, %8 ]
  %11 = add i32 %9, %5, !dbg !5
  %12 = sext i32 %11 to i64, !dbg !5
  %13 = getelementptr inbounds %struct.pair, %struct.pair addrspace(1)* %0, i64 %12, i32 0
  %14 = load i32, i32 addrspace(1)* %13, align 4, !dbg !5
  %15 = load i32, i32 addrspace(4)* getelementptr inbounds ([2 x i32], [2 x i32] addrspace(4)* @table, i64 0, i64 1)
  %16 = and i32 %14, %15, !dbg !6
  %17 = uitofp i32 %16 to float, !dbg !6
  %18 = fadd contract float %10, %17, !dbg !6
  %19 = add nsw i32 %9, %6
  %20 = icmp slt i32 %19, %2
  br i1 %20, label %8, label %21

21:                                               ; preds = %8, %3, %3
  %22 = phi float [ 0.000000e+00, %3 ], [ 0.000000e+00, %3 ], [ %18, %8 ]
  %23 = bitcast float addrspace(1)* %1 to <1 x float> addrspace(1)*
  store float %22, float addrspace(1)* %1, align 4
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.dbg.value(metadata, metadata, metadata)

attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-cpu"="gfx900" }

!0 = !DIFile(filename: "sum.cl", directory: "/src")
!1 = !DIFile(filename: "bits.h", directory: "/src")
!2 = distinct !DISubprogram(name: "sum", scope: !0, file: !0, line: 3, spFlags: DISPFlagDefinition)
!3 = distinct !DISubprogram(name: "mask", scope: !1, file: !1, line: 1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 4, column: 9, scope: !2)
!5 = !DILocation(line: 6, column: 14, scope: !8)
!6 = !DILocation(line: 2, column: 3, scope: !3, inlinedAt: !7)
!7 = distinct !DILocation(line: 7, column: 12, scope: !8)
!8 = distinct !DILexicalBlock(scope: !2, file: !0, line: 5, column: 3)
!9 = !DILocalVariable(name: "x", scope: !2, file: !0, line: 4)
