"""Tasks, their schedule, the pools that run them, and checkpoints."""
