"""The version of dflboard. The build, `dflboard --version` and the cluster's check all read it from here."""

__version__ = "0.3.0"
