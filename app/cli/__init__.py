"""The `memweir` command. Modules import stores and models only inside the command that runs."""
