"""Tasks, baselines, scoring, reports and profiling."""
