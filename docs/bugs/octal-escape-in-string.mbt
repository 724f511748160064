fn main { println("\o351") }
