name = "example/toolbox"

version = "0.1.0"
