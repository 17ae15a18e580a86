"""One module per subcommand. Each imports the engine inside its function, so that `--help` is instant."""
