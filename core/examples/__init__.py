"""The bundled examples, which `dflboard example` writes out. Each is a study with its data, simulated or public."""
