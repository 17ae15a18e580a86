from zipfile import ZipFile

from core.version import __version__

PACKAGES = ("app", "core", "db", "dflboard", "jobs")


def test_the_wheel_holds_the_packages_whole_and_nothing_else(wheel, pytestconfig):
    root = pytestconfig.rootpath
    sources = {
        path.relative_to(root).as_posix()
        for package in PACKAGES
        for path in (root / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and path.name != ".DS_Store"
    }
    with ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == sources
    assert shipped >= {
        "app/access/page.html",
        "app/assets/logo.svg",
        "core/examples/data/rand_hie.csv.gz",
        "db/migrations/versions/v1_first_tables.py",
    }


def test_the_wheel_has_the_version_of_the_source(wheel):
    assert wheel.name.startswith(f"dflboard-{__version__}-")
