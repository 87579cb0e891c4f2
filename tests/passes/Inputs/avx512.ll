attributes #0 = { "target-cpu"="x86-64-v4" "target-features"="+avx2,+avx512bw" }
