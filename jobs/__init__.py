"""Training queued runs in the background.

The `Supervisor` takes runs from the database's queue and hands each to a worker: a process on this machine
(`local.py`) or on a Dask cluster (`cluster.py`). A worker that dies or is cancelled affects only its own run.
"""
