"""Each build tests the previous answer on new rows, and draws the main effect."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fitreport.build.state import read_state


def extend(project, rows, shift=0.0, shuffle=False, seed=0):
    random, table = np.random.default_rng(seed), pd.read_csv(project.folder / "d.csv")
    x = random.normal(size=rows).round(3)
    new = pd.DataFrame({"x": x, "y": (5 + 2 * x + shift + random.normal(size=rows)).round(3)})
    table = pd.concat([table, new])
    table = table.sample(frac=1, random_state=1) if shuffle else table
    table.to_csv(project.folder / "d.csv", index=False)
    project.date("d.csv", 3_600)
    return new


@pytest.mark.parametrize("shuffle", [False, True])
def test_new_rows_are_predicted_from_the_previous_answer(project, shuffle):
    project.write_data(rows=600)
    project.build()
    line = [row["estimate"] for row in project.results()["model"]["coefficients"]]
    new = extend(project, 40, shuffle=shuffle)
    project.build()
    changes = project.results()["changes"]
    misses = new["y"] - line[0] - line[1] * new["x"]
    assert changes["accuracy"]["rows"] == 40
    assert changes["accuracy"]["error"] == pytest.approx(np.sqrt((misses**2).mean()))
    assert changes["accuracy"]["expected_error"] == pytest.approx(1, abs=0.1)
    assert changes["accuracy"]["covered"] > 0.85
    assert not changes["material"]
    assert "missed the 40 new rows" in project.index


def test_a_clear_loss_is_material_although_no_estimate_moves(project):
    project.write_data(rows=3_000)
    project.build()
    extend(project, 20, shift=2.5)
    project.build()
    changes = project.results()["changes"]
    assert changes["material"]
    assert changes["notes"][0].endswith("a clear loss of accuracy.")
    assert "no estimate moved" in " ".join(changes["notes"]).lower()
    project.build(force=True)
    assert project.results()["changes"]["accuracy"] is None


def test_the_main_effect_is_drawn_over_the_builds(project):
    project.configure({}, format="html,json")
    project.build()
    assert "<polyline" not in project.index
    for night in range(2):
        extend(project, 5, seed=night)
        project.build()
    project.build(force=True)
    slope = project.results()["answer"]["effects"][0]["comparisons"][0]
    history = read_state(project.out).reports["d"].history
    assert len(history) == 3
    assert history[-1][1] == {"x": [slope["difference"], *slope["ci"]]}
    assert "Effect of x over 3 builds" in project.index
    assert (project.out / "d_figures" / "history.png").exists()


def test_a_damaged_answer_costs_only_the_test(project):
    project.build()
    (project.out / ".fitreport" / "d.answer").write_bytes(b"{")
    extend(project, 5)
    assert project.build() == ["d"]
    assert project.results()["changes"]["accuracy"] is None


def test_state_of_the_first_release_starts_the_history(project):
    stored = Path(__file__).parent / "state-1.json"
    project.state.parent.mkdir(parents=True)
    shutil.copy(stored, project.state)
    old = json.loads(stored.read_bytes())["reports"]["d"]
    extend(project, 5)
    project.build()
    history = read_state(project.out).reports["d"].history
    assert history[0][1]["x"] == old["snapshot"]["estimates"]["x"]
    assert len(history) == 2
    assert project.results()["changes"]["accuracy"] is None
