"""A campaign kind says what its orders carry and need. The coordinator and the collector know no kind."""
