fn main {
  let v = @argparse.FlagArg("v", action=Count, global=true)
  let a = @argparse.Command("a", flags=[v], subcommands=[Command("b", subcommands=[Command("c")])])
  println((try! a.parse(argv=["--v", "b", "c"])).flag_counts.get_or_default("v", 0))
}
