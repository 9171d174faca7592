"""The file that carries a whole workspace: which tables go into it, and how its lines are written and read."""
