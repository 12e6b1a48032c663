"""The commands, a topic a module. Each calls a method of `Problem`, prints the result, and returns its `Ending`."""
