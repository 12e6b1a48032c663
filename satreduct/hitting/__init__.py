"""From clauses to their minimal hitting sets. Nothing here knows a table."""
