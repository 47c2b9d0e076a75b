"""memweir, mem0 and the bare encoder, on the same data in one run."""
