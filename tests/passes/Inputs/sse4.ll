attributes #0 = { "target-cpu"="x86-64-v2" "target-features"="+sse4.2" }
