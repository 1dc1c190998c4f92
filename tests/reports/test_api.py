"""The Python interface and the JSON."""

import json
import random
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from support import FULL_TIPS, TIPS, results

import fitreport

COEFFICIENT = "term estimate se ci p se_classical"
PROMISED = {
    "": "schema summary data explore model checks groups alternatives predictions lines also "
    "changes",
    "data": "rows_read rows_used left_out",
    "explore": "covariance correlation",
    "model": "family response n standard_errors coefficients r2 adj_r2 sigma f log_likelihood "
    "aic bic ss_model ss_residual ss_total omnibus durbin_watson jarque_bera skew kurtosis "
    "condition_number",
    "model.coefficients.0": COEFFICIENT,
    "checks": "linearity equal_variance independence normality outliers influence collinearity "
    "sample_size",
    "checks.outliers": "status message rows",
    "groups.1": "by p slopes_differ reversal levels",
    "groups.1.levels.0": "level n intercept slope ci",
    "alternatives.models.0": "name cv_rmse",
    "predictions.0": "at estimate ci interval extrapolated",
    "lines.0": "slope intercept ss_residual",
    "also.1.model.coefficients.1": COEFFICIENT,
}


@pytest.mark.parametrize("path", PROMISED)
def test_the_json_keeps_its_promised_keys(tips_report, path):
    found = json.loads(json.dumps(tips_report.to_dict(), allow_nan=False))
    for key in filter(None, path.split(".")):
        found = found[int(key) if key.isdigit() else key]
    assert set(PROMISED[path].split()) <= set(found)


def test_a_dataframe_gives_what_its_file_gives(tips_report):
    ours, theirs = (
        fitreport.analyze(pd.read_csv(TIPS), **FULL_TIPS).to_dict(),
        tips_report.to_dict(),
    )
    for key in ("summary", "model", "checks", "groups", "predictions"):
        assert ours[key] == theirs[key]
    assert [also["model"]["family"] for also in ours["also"]] == ["gaussian", "binomial"]


def test_python_values_stand_for_typed_options():
    typed = results(
        TIPS, y="tip", x="total_bill", by="sex,smoker", predict="total_bill=30,33", line="0.15,1.1"
    )
    plain = results(
        TIPS,
        y="tip",
        x=["total_bill"],
        by=[("sex", "smoker")],
        predict={"total_bill": [30, 33]},
        line=(0.15, 1.1),
    )
    assert plain == typed


def test_where_counts_its_rows_and_says_so():
    found = results(TIPS, y="tip", x="total_bill", where=["smoker == 'No'", "size > 1"])
    assert (found["data"]["rows_read"], found["data"]["rows_used"]) == (244, 149)
    assert "This covers only the rows where smoker == 'No' and size > 1." in found["summary"]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [({"degre": 2}, "Did you mean 'degree'"), ({"degree": "two"}, "a whole number")],
)
def test_a_wrong_keyword_is_an_input_error(options, phrase):
    with pytest.raises(fitreport.InputError, match=phrase):
        fitreport.analyze(TIPS, **options)


def test_the_callers_state_is_neither_changed_nor_used(tips_report):
    table = pd.read_csv(TIPS)
    copy = table.copy()

    def state():
        seeds = random.getstate(), np.random.get_state()[1].tolist()
        return dict(matplotlib.rcParams), list(warnings.filters), seeds, np.geterr()

    expected = tips_report.figures
    with matplotlib.rc_context(
        {"text.usetex": True, "text.hinting": "force_autohint", "font.size": 30}
    ):
        before = state()
        figures = fitreport.report(table, format="html", **FULL_TIPS).figures
        assert state() == before
    assert figures == expected
    pd.testing.assert_frame_equal(table, copy)
