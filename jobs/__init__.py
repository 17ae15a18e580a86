"""Training in the background: the supervisor, and workers on this machine or on a Dask cluster."""
