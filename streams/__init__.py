"""The log, the seven stages and the runners that drive them."""
