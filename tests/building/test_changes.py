"""What a report says about its previous build."""

import io
from dataclasses import replace

import numpy as np
import pypdf
import pytest

from building.project import DAY
from fitreport.build import run
from fitreport.build.comparing.changes import changes_since
from fitreport.build.stored.state import read_state


@pytest.mark.parametrize(
    ("data", "material", "said"),
    [
        ({}, False, "the results have not changed"),
        ({"rows": 62}, False, "rows used rose from 60 to 62. No estimate moved"),
        ({"slope": 2.05}, False, "no estimate moved"),
        ({"rows": 45}, True, "rows used fell from 60 to 45"),
        ({"slope": 3}, True, "estimate for x moved from"),
        ({"slope": -2}, True, "headline is no longer “Higher x goes with higher y”"),
        ({"curve": 2}, True, "Shape check now warns of a flaw that the answer allows for"),
        ({"new": [1]}, True, "gained the column new"),
    ],
)
def test_changes(project, data, material, said):
    project.build()
    assert project.results()["changes"] is None
    project.write_data(**data)
    project.build(force=True)
    changes = project.results()["changes"]
    assert changes["material"] is material
    assert said in " ".join(changes["notes"])
    assert changes["notes"][0] in project.index


def test_what_went_away_is_said_too(project):
    project.write_data(curve=2, old=[1])
    project.build()
    project.write_data()
    project.build()
    notes = " ".join(project.results()["changes"]["notes"])
    assert "no longer warn" in notes
    assert "lost the column old" in notes


def test_a_flaw_that_is_no_longer_allowed_for_is_material(project):
    project.write_data(curve=2)
    for as_typed in (False, True):
        project.configure({"as_typed": as_typed})
        project.build()
    assert project.results()["changes"]["notes"][0].endswith("the Shape check now warns.")


def test_estimates_keep_their_digits_and_an_intercept_counts_only_among_the_same_terms(project):
    project.build()
    record = read_state(project.out).reports["d"]

    def said(**estimates):
        new = replace(record.snapshot, estimates=record.snapshot.estimates | estimates)
        return " ".join(changes_since(record, new, True, True).notes)

    far = [-24_900.0, -30_000.0, -20_000.0]
    before = record.snapshot.estimates["Intercept"][0]
    assert f"Intercept moved from {before:.2f} to −24,900" in said(Intercept=far)
    assert said(Intercept=far, day=far).endswith("the model gained the term day.")


def test_small_losses_add_up_to_a_material_change(project):
    found = []
    for rows in (200, 164, 135, 111):
        project.write_data(rows=rows)
        project.build()
        found.append(project.results()["changes"])
    assert [changes["material"] for changes in found[1:]] == [False, True, False]
    assert "fell from 200 to 135" in found[2]["notes"][0]
    assert found[3]["notes"][0] == "Since the previous build, the rows used fell from 135 to 111."


def test_fewer_unusable_rows_under_another_recipe_are_no_news(project):
    """Release 0.1.0 counted every level's subtotals in each level's report."""
    with (project.folder / "d.csv").open("a") as file:
        file.write("1,\n" * 30)
    project.build()
    project.write_data()
    project.configure({"title": "Another recipe"})
    for _ in range(2):
        project.build(force=True)
        assert project.results()["changes"]["material"] is False


def test_rounding_noise_in_an_exact_fit_is_no_change(project):
    rows = [f"{i / 7},{3 * i / 7}\n" for i in range(30)]
    for order in (rows, rows[::-1]):
        (project.folder / "d.csv").write_text("".join(["x,y\n", *order]))
        project.build()
    assert project.results()["changes"]["material"] is False


def test_page_one_holds_the_changes_even_when_everything_changes(project, monkeypatch):
    names = [f"a rather long name for column number {n}" for n in range(40)]
    project.write_data(**{name: ["a"] for name in names[:20]})
    project.build()
    project.write_data(rows=40, slope=-4, curve=2, **{name: ["a"] for name in names[20:]})
    project.configure({"format": "html,pdf,json", "paper": "letter", "max_age": "2d"})
    monkeypatch.setattr(run, "is_stale", lambda plan, data_changed: True)  # though it is new
    project.build()
    notes = project.results()["changes"]["notes"]
    assert len(notes) >= 5
    assert " ".join(notes) in (project.out / "d.html").read_text(encoding="utf-8")
    first = pypdf.PdfReader(io.BytesIO((project.out / "d.pdf").read_bytes())).pages[0]
    text = " ".join(first.extract_text().split())
    assert "Since the previous build" in text
    assert "Amount of data" in text  # the report card's last row


def test_data_goes_stale_by_content_and_recovers(project):
    project.configure({"max_age": "2d"})
    project.build()
    project.clock.now += 3 * DAY
    project.write_data()
    assert project.build() == ["d"]
    assert project.results()["changes"]["material"] is True
    assert "stale" in project.results()["changes"]["notes"][0]
    assert project.build() == []
    assert "Stale data" in project.index
    project.write_data(rows=61)
    project.build()
    assert "stale" not in project.index.lower()


def test_an_old_file_is_stale_at_first_sight(project):
    project.date("d.csv", 3 * DAY)
    project.configure({"max_age": "2d"})
    project.build()
    assert "stale" in project.results()["changes"]["notes"][0]


def test_a_build_tracks_the_slope_that_page_one_gives(project):
    """The slope within groups doubles, while the pooled line stays where it was."""
    x, noise = np.random.default_rng(1).normal(size=(2, 200))
    group = np.arange(200) % 2
    x += 6 * group
    inside = x - np.where(group, x[1::2].mean(), x[::2].mean())
    inside -= np.polyval(np.polyfit(x, inside, 1), x)
    pooled = []
    for within in (4, 7):
        y = -2 * x + within * inside + noise
        project.write_data(rows=200, x=list(x), y=list(y), g=["a", "b"])
        project.build(force=True)
        pooled.append(project.results()["model"]["coefficients"][1]["estimate"])
    assert pooled[0] == pytest.approx(pooled[1])
    assert "the estimate for x moved" in " ".join(project.results()["changes"]["notes"])
