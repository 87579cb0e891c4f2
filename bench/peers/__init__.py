"""The same work as jitrun's probes, done with other tools. Each runs in its own process."""
