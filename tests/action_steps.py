"""The shell steps of action.yml, run as a runner would run them."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["name"]: step for step in ACTION["runs"]["steps"]}


def step(name, folder, **env):
    env = os.environ | {"RESULTS": str(folder), "FAIL_OVER": "5", "GITHUB_ACTION_PATH": str(ROOT), **env}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
