"""The scripts of the docs' workflow, on fresh checkouts of a real repository."""

import os
import re
import shutil
import subprocess
import textwrap

import pytest
from support import ROOT


@pytest.mark.skipif(os.name != "posix" or not shutil.which("git"), reason="needs git and bash")
def test_the_workflow_carries_the_state_from_run_to_run(project, tmp_path_factory):
    page = (ROOT / "docs" / "builds.md").read_text(encoding="utf-8")
    restore, save = map(textwrap.dedent, re.findall(r"run: \|\n((?: {10}.*\n)+)", page))

    def shell(script):
        alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["bash", "-ec", script], cwd=project.toml.parent, env=alone, check=True)

    project.configure({}, output="reports")
    shell(
        "git init -q; echo reports > .gitignore; git add .; "
        "git -c user.name=a -c user.email=a@example.com commit -qm Start"
    )
    built = []
    for _ in range(3):
        checkout = tmp_path_factory.mktemp("run")
        shell(f"git clone -q --depth 1 '{project.folder.as_uri()}' '{checkout}'")
        project.toml = checkout / "reports.toml"
        shell(restore)
        built.append(project.build())
        shell(save)
    assert built == [["d"], [], []]
