"""Installs the committed Roost twice, where no Node can be found.

From a git URL it gets the pinned dependencies. From a wheel it gets the newest that it allows, as users do.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def install(target, env, *requirements):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", target], check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        target / "bin/python",
        "install",
        "--quiet",
        "--no-compile",
    ]
    subprocess.run([*pip, *requirements], env=env, check=True)


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        programs, clone = Path(scratch, "bin"), Path(scratch, "clone")
        programs.mkdir()
        for name in ("git", "sh", "env", "uname", "sed", "basename"):
            (programs / name).symlink_to(shutil.which(name))
        env = os.environ | {"PATH": str(programs)}
        install(folder / "git", env, "--constraint", CHECKOUT / "constraints.txt", f"git+{CHECKOUT.as_uri()}")
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
        build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", clone]
        subprocess.run(build, env=env, check=True, stdout=subprocess.DEVNULL)
        install(folder / "wheel", env, f"{next((folder / 'dist').glob('*.whl'))}[fleet]")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
