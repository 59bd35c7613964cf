"""Installs the newest version of each agent that the tests pin, and links their commands into `bin`.

Each has a folder of its own, so that one that does not install costs no other its test.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NODE = HERE.parents[1] / ".tools/bin"
NEED_SCRIPTS = ("@anthropic-ai/claude-code", "opencode-ai", "bun")


def from_npm(package, folder):
    """Gives its version and its commands."""
    (folder / "package.json").write_text("{}")
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
    subprocess.run([*install, f"{package}@latest"], cwd=folder, check=True)
    if package in NEED_SCRIPTS:  # they start the program, so they get none of the caller's environment
        apart = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": f"{NODE}:/usr/bin:/bin"}
        subprocess.run(
            ["npm", "rebuild", "--offline", "--silent", package], cwd=folder, env=apart, check=True
        )
    manifest = json.loads((folder / "node_modules" / package / "package.json").read_text())
    names = manifest["bin"] if isinstance(manifest["bin"], dict) else [package.rpartition("/")[2]]
    return manifest["version"], [folder / "node_modules/.bin" / name for name in names]


def vibe(package, folder):
    python = HERE.parents[1] / ".tools/vibe/python/bin/python"
    subprocess.run([python, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", package], check=True)
    [metadata] = folder.glob("lib/*/site-packages/mistral_vibe-*.dist-info")
    return metadata.stem.partition("-")[2], [folder / "bin/vibe", folder / "bin/vibe-acp"]


def main(root):
    shutil.rmtree(root, ignore_errors=True)
    (root / "bin").mkdir(parents=True)
    manifests = [json.loads((HERE / name / "package.json").read_text()) for name in ("agents", "more-agents")]
    installers = {name: from_npm for each in manifests for name in each["dependencies"] if name != "ccusage"}
    missing = []
    for package, install in (installers | {"mistral-vibe": vibe}).items():
        (folder := root / package.replace("/", "+")).mkdir()
        try:
            version, commands = install(package, folder)
        except subprocess.CalledProcessError:
            missing.append(package)
            continue
        print(package, version, flush=True)
        for command in commands:
            (root / "bin" / command.name).symlink_to(command)
    return missing and f"The newest {', '.join(missing)} did not install, so the pinned one is tested."


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()) or 0)
