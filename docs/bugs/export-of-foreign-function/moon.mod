name = "bugs/exports"
version = "0.0.0"
