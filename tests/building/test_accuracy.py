"""Each build tests the previous answer on new rows, and draws the main effect."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fitreport
from fitreport.build.comparing import accuracy
from fitreport.build.stored.state import read_state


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


def test_state_of_the_first_release_starts_the_history_and_then_the_test(project):
    with zipfile.ZipFile(Path(__file__).with_name("built-by-0.1.0.zip")) as archive:
        archive.extractall(project.folder)
    project.configure({})
    for night, is_tested in enumerate([False, True]):
        extend(project, 5, seed=night)
        project.build()
        assert (project.results()["changes"]["accuracy"] is not None) == is_tested
    assert len(read_state(project.out).reports["d"].history) == 2


def night(before, after, **options):
    first, second = (fitreport.analyze(t, y="y", x="x", **options) for t in (before, after))
    return accuracy.tested(accuracy.kept_answer(first), second)


@pytest.mark.parametrize(("shift", "worse"), [(1.2, False), (4, True)])
def test_one_day_of_rows_that_miss_together_is_one_piece_of_evidence(shift, worse):
    random, day = np.random.default_rng(0), np.arange(4_100) // 100
    x, noise = random.normal(size=(2, len(day)))
    y = x + 0.8 * noise + np.r_[random.normal(0, 0.6, 40), shift][day]
    table = pd.DataFrame({"x": x, "y": y, "day": np.datetime64("2024-01-01") + day})
    found = night(table[:4_000].sample(frac=1, random_state=0), table)
    assert (found.rows, found.worse) == (100, worse)
    assert found.error > 1.3 * found.expected_error


def test_a_rolling_window_of_equal_rows_is_tested_only_where_they_can_be_told_apart():
    random = np.random.default_rng(0)
    x = random.integers(4, size=400)
    table = pd.DataFrame({"x": x, "y": random.random(400) < 0.1 + x / 4})
    table["order"] = random.permutation(400) + 1_000
    assert night(table[:300], table).rows == 100
    assert night(table[:300], table[100:]) is None
    assert night(table[:300], table[100:], id="order").rows == 100


@pytest.mark.parametrize(("miss", "worse"), [(4, False), (8, True)])
def test_a_single_new_row_is_a_loss_only_if_none_came_near_it(miss, worse):
    x, noise = np.random.default_rng(0).normal(size=(2, 201))
    table = pd.DataFrame({"x": x, "y": x + np.r_[noise[:200], miss]})
    assert night(table[:200], table).worse == worse
