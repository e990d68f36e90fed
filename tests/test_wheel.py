import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_the_whole_app_inside_the_package(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())

    app = [
        path for part in ("pages", "assets", ".streamlit") for path in (ROOT / part).rglob("*.*")
    ]
    wanted = [path for path in [*app, ROOT / "app.py"] if path.suffix != ".pyc"]
    assert {f"ncdcore/_app/{path.relative_to(ROOT).as_posix()}" for path in wanted} <= names
    assert "ncdcore/py.typed" in names
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"ncdcore"}
