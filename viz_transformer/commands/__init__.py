"""One module for each command. None imports torch before it runs, so that `--help` answers at once."""
