attributes #0 = { "target-cpu"="x86-64-v3" "target-features"="+avx2" }
