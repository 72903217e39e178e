"""The closed-loop benchmark: tasks, baselines, scoring and reports."""

from wayhawk.policy import Action, DronePolicy, Observation

__all__ = ["Action", "DronePolicy", "Observation"]
