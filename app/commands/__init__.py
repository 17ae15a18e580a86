"""The `dflboard` command, with a module per subcommand. Each imports the engine late, so that `--help` is instant."""
