"""From a table to its minimal rules, a smallest set of them, and their votes."""
