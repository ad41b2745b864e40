"""Lessons, the step-through and the simulated answerer."""
