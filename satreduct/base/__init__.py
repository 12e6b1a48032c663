"""What every other part stands on: packed sets, names, the clock, threads, files and the tunables."""
