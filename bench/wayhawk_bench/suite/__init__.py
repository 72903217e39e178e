"""The benchmark's own tasks, drawn from generated warehouses."""
