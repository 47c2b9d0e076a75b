import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
LAYERS = ("app", "replay", "recall", "streams", "projections", "language", "schemas")


def test_the_wheel_holds_every_source_and_data_file_and_runs_outside_the_checkout(tmp_path):
    source, caches = tmp_path / "source", shutil.ignore_patterns("__pycache__")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=caches)
    for name in ("__init__.py", "__main__.py", "py.typed"):
        shutil.copy(ROOT / name, source)
    files = {
        f"memweir/{p.relative_to(source).as_posix()}" for p in source.rglob("*") if p.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("memweir/")} == files
        wheel.extractall(tmp_path / "site")
    script = (
        "import memweir; print(memweir.__file__)\n"
        "with memweir.Memweir('data') as m: print(m.add('I live in Ghent.', user_id='a'))"
    )
    run = [sys.executable, "-c", script]
    out = subprocess.run(run, cwd=tmp_path / "site", check=True, capture_output=True, text=True)
    assert str(tmp_path) in out.stdout
    assert "value='Ghent'" in out.stdout
