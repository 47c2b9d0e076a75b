"""`memweir worker`: the stages as Faust agents, each with a lane for every partition it holds."""
