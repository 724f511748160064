name = "example/shop"

version = "0.1.0"
