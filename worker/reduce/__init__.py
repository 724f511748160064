"""The search for a smaller failing input. It knows no language and no machine."""
