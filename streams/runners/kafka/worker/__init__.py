"""`memweir worker`: the stages as Faust agents, each with a task for each of its partitions."""
