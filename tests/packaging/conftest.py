import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, pytestconfig.rootpath], check=True, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built
