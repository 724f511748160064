fn main { [(0 : Int16)][0] = 0 }
