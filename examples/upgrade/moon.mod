name = "example/upgrade"
