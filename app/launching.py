"""The one way in which a page queues a new study."""

from app.access.visitor import owner
from core.examples.example import Example
from core.runs.prepare import prepare
from core.study.file import read_study
from core.study.schema import Study
from core.tables import Files
from db.home import Home
from db.submitting import submit


def launch(home: Home, study: Study, files: Files) -> int:
    """Check a study against its files, store it, queue its runs and return its id. Bad input queues nothing."""
    return submit(home, prepare(study, files), files, owner=owner())


def launch_example(home: Home, example: Example) -> int:
    contents = example.files()
    return launch(home, read_study(contents["study.toml"]), Files(contents=contents))
