"""Hatch's hook for every build of the package: compile the hot modules, or go on without."""

import subprocess
import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if subprocess.run([sys.executable, "deploy/compile.py"], cwd=self.root).returncode:
            self.app.display_warning("Nothing was compiled, so Sectorwire will run its source, more slowly.")
        elif version == "standard":
            build_data["artifacts"].append("/classifier/_compiled")
            build_data.update(pure_python=False, infer_tag=True)
