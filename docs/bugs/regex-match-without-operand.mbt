fn main { println =~ }
