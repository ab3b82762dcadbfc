"""Planning: sample size, simulated power and stakes."""
