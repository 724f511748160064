"""`farm compare`: one AOT/JIT request on this machine, with its log."""
