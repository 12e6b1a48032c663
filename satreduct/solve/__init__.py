"""From a request to its answer: a listing, a count, an estimate or an optimum."""
