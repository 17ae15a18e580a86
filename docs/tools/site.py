"""An MkDocs hook that lays the site out like the repository, so that each relative link works in both."""

from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
LINKED = (
    "*.md",
    "core/**/*.py",
    "tests/**/*.py",
    "core/papers/*/figures.csv",
    "core/examples/data/README.md",
)


def on_files(files, config):
    """Move the pages down into docs/, and add the files outside that folder that they link to."""
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [Path(file.abs_src_path) for file in files if file.src_dir == config.docs_dir]
    paths += [path for pattern in LINKED for path in ROOT.glob(pattern)]
    names = [path.relative_to(ROOT).as_posix() for path in paths if "__pycache__" not in path.parts]
    return Files(
        [*theme, *(File(name, str(ROOT), config.site_dir, config.use_directory_urls) for name in names)]
    )
