"""A function `NAME_command` for each subcommand, in a module that `main.py` imports when it is used."""
