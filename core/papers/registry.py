from core.papers.paper import Paper
from core.registry import Registry

PAPERS: Registry[Paper] = Registry(
    "dflboard.papers", {"sfge": "core.papers.sfge:PAPER", "lodl": "core.papers.lodl:PAPER"}
)
