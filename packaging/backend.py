"""The build backend (PEP 517) that pyproject.toml names. It has packaging/pack make the wheel."""

import os
import shutil
import subprocess


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    if not shutil.which("go"):
        raise SystemExit("Building SayDo needs Go on the PATH: https://go.dev/dl. A built wheel needs none.")
    env = {name: value for name, value in os.environ.items() if name not in ("GOOS", "GOARCH")}
    env.update(CGO_ENABLED="0", GOWORK="off")
    command = ["go", "run", "./packaging/pack", "-out", wheel_directory, "-only", "wheel"]
    return os.path.basename(os.fsdecode(subprocess.check_output(command, env=env).strip()))


def build_sdist(sdist_directory, config_settings=None):
    raise SystemExit("SayDo has no source distribution. Build the wheel, or run packaging/build.")
