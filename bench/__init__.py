"""jitrun's benchmarks. bench/run starts them."""
