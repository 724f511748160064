"""One sample: generate it, build and run it, judge it, reduce it."""
