"""The commands, and their exit statuses."""

DONE, CHECK_FAILED, BAD_INPUT, OUT_OF_TIME, INTERRUPTED = 0, 1, 2, 3, 130
PIPE_CLOSED = 141  # what a shell reports for any filter whose reader went away
STOPPED = {"time limit": OUT_OF_TIME, "interrupted": INTERRUPTED}  # by the status of a run
