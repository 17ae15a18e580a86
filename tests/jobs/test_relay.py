import pytest

from core.version import __version__


def test_a_cluster_refuses_the_runs_of_another_release():
    pytest.importorskip("distributed")
    from jobs.messages import Failed
    from jobs.relay import relay

    refusal = f"The cluster has dflboard {__version__} and the server 0.1.0. Install the same on both."
    assert relay(None, [], "0.1.0", "progress") == Failed(refusal)
