"""What flies the trials: Wayhawk, the baselines and users' own policies."""
