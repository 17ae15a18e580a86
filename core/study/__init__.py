"""The study: the settings that name the data, the problem and the methods to compare, and their TOML file."""
