"""Demo data, the simulated answerer and the experiments of the paper."""
