"""The TOML file is judged whole, before any work."""

import pytest

from fitreport import InputError
from fitreport.build.planning.config import read_config
from fitreport.cli import main


@pytest.mark.parametrize(
    ("reports", "said"),
    [
        ([{"emial": ["a@example.com"]}], "no key 'emial'. Did you mean 'email'?"),
        ([{"max-age": "1d"}], "Did you mean 'max_age'?"),
        ([{"smtp_password": "hunter2"}], "environment variables"),
        ([{}, {}], "Two reports have the name 'd'"),
        ([{"name": "Café"}, {"name": "cafe\u0301"}], "Two reports"),
        ([{"name": "../up"}], "plain file name"),
        ([{"name": "Index", "format": "html"}], "taken by the index"),
        ([{"name": "a", "eml": "m.eml"}, {"name": "b", "eml": "m.eml"}], "the report 'a'"),
        ([{"eml": "other.csv"}, {"data": "other.csv"}], "overwrite the data"),
        ([{"eml": "reports.toml"}], "overwrite"),
        ([{"data": "out/d.json"}], "overwrite the data"),
        ([{"eml": "m.eml", "each": "region"}], "names one file"),
        ([{"templates": "out"}], "replace the templates"),
        ([{"data": "-"}], "'data' must name a file"),
        ([{"data": ["a.csv", 3]}], "'data' must name a file"),
        ([{"data": "a\0.csv"}], "must be a path"),
        ([{"each": ["a", "b"]}], "one column"),
        ([{"email": ["team"]}], "'email' takes an email address"),
        ([{"notify": 3}], "'notify' takes an email address"),
        ([{"email_when": "never"}], "'always' or 'changed'"),
        ([{"max_age": "soon"}], "length of time"),
        ([{"max_age": -1}], "length of time"),
        ([{"degree": "two"}], "whole number"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_built(project, capsys, reports, said):
    project.configure({"name": "fine"}, *reports)
    assert main(["build", str(project.toml)]) == 2
    message = capsys.readouterr().err
    assert said in message
    assert "hunter2" not in message
    assert not project.out.exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "lists no reports"),
        (b"[report]\ndata = 'd.csv'", "double brackets"),
        (b"[[reports]]", "Did you mean 'report'"),
        (b"[[defaults]]\n[[report]]", "single brackets"),
        (b"output = 'x'", r"under \[defaults\]"),
        (b"[[report]]\ndata = ", "not valid TOML"),
        (b"# caf\xe9", "UTF-8"),
    ],
)
def test_a_file_of_the_wrong_shape_is_explained(project, content, said):
    project.toml.write_bytes(content)
    with pytest.raises(InputError, match=said):
        read_config(project.toml)


def test_every_mistake_is_listed_once(project):
    project.configure({"name": "a", "titel": "x"}, {"name": "b", "wehre": "x"}, paper="a5")
    with pytest.raises(InputError) as raised:
        read_config(project.toml)
    assert [str(raised.value).count(word) for word in ("titel", "wehre", "a5")] == [1, 1, 1]


@pytest.mark.parametrize(("age", "hours"), [("36h", 36), ("2 days", 48), (1, 24), ("90m", 1.5)])
def test_ages(project, age, hours):
    project.configure({"max_age": age})
    assert read_config(project.toml).plans[0].max_age == hours * 3_600


def test_paths_start_from_the_file_and_a_report_overrides_the_defaults(project):
    project.configure({"x": ["z"], "logo": "art/logo.png"})
    project.toml.write_bytes(b"\xef\xbb\xbf" + project.toml.read_bytes())
    (plan,) = read_config(project.toml).plans
    assert plan.data.paths == [project.folder / "d.csv"]
    assert (plan.output, plan.spec.x) == (project.out, ("z",))
    assert plan.spec.logo == str(project.folder / "art" / "logo.png")
